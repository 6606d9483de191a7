//! An unsafe setter may require its caller to have dealt with the old value.
use std::ptr::NonNull;

unsafe extern "C" {
    fn malloc(size: usize) -> *mut u8;
    fn free(block: *mut u8);
}

pub struct Block(NonNull<u8>);

impl Block {
    pub unsafe fn set(&mut self, raw: NonNull<u8>) {
        self.0 = raw;
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        unsafe { free(self.0.as_ptr()) }
    }
}

fn main() {
    let new = || NonNull::new(unsafe { malloc(1) }).unwrap();
    let mut block = Block(new());
    let old = block.0;
    unsafe {
        block.set(new());
        free(old.as_ptr());
    }
}
