//! A safe function frees the pointer in a view that exists only as part of an owner.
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

pub fn dismiss(view: &View) {
    unsafe { free(view.0) }; //~ double-finalise
}

fn main() {
    other::with(Block(View(unsafe { malloc(1) })), |block| other::with(&block.0, dismiss));
}
