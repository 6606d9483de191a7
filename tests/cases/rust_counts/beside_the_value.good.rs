//! The clones share a count that is not in the block, and something reads it between a clone and a drop.
use std::cell::Cell;
use std::ffi::c_void;
use std::rc::Rc;

pub struct Block {
    raw: *mut c_void,
    users: Rc<Cell<usize>>,
}

impl Block {
    pub fn share(&self) -> (Block, usize) {
        self.users.set(self.users.get() + 1);
        (Block { raw: self.raw, users: self.users.clone() }, self.users.get())
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if self.users.replace(self.users.get() - 1) == 1 {
            unsafe { libc::free(self.raw) }
        }
    }
}

fn main() {
    other::with(Block { raw: unsafe { libc::malloc(1) }, users: Rc::new(Cell::new(1)) }, |block| drop(block.share()));
}
