//! A safe function takes the owner, and not a view of it, to free its pointer.
use std::ffi::c_void;

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn malloc(n: usize) -> *mut c_void;
}

pub struct View(*mut c_void);

pub struct Block(View);

impl Drop for Block {
    fn drop(&mut self) {
        unsafe { free(self.0.0) };
    }
}

pub fn dismiss(block: Block) {
    unsafe { free(std::mem::ManuallyDrop::new(block).0.0) };
}

fn main() {
    other::with(Block(View(unsafe { malloc(1) })), dismiss);
}
