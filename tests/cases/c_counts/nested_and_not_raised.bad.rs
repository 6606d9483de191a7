//! The count is in an inner struct, and the clone does not raise it.
use std::ffi::c_void;

unsafe extern "C" {
    fn shape_new() -> *mut c_void;
    fn shape_end(raw: *mut c_void);
}

pub struct Handle(*mut c_void);

impl Clone for Handle {
    fn clone(&self) -> Handle {
        Handle(self.0) //~ double-finalise
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        unsafe { shape_end(self.0) }
    }
}

fn main() {
    let first = Handle(unsafe { shape_new() });
    let _second = first.clone();
}
