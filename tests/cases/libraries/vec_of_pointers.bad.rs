//! A method frees the pointers in an owner's `Vec` and leaves them there.
use std::ffi::c_void;

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn malloc(n: usize) -> *mut c_void;
}

pub struct Pool {
    blocks: Vec<*mut c_void>,
}

impl Pool {
    pub fn new() -> Pool {
        Pool { blocks: Vec::new() }
    }

    pub fn grow(&mut self) {
        self.blocks.push(unsafe { malloc(8) });
    }

    pub fn release(&mut self) {
        for &block in &self.blocks {
            unsafe { free(block) }; //~ double-finalise
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.release();
    }
}

fn main() {
    other::with(Pool::new(), |mut pool| {
        pool.grow();
        pool.release();
    });
}
