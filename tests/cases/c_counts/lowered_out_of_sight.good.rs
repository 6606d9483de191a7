//! The function that raises the count is in sight, and the one that lowers it is not.
use std::ffi::c_void;

unsafe extern "C" {
    fn port_new() -> *mut c_void;
    fn port_bump(raw: *mut c_void);
    fn port_end(raw: *mut c_void);
}

pub struct Handle(*mut c_void);

impl Clone for Handle {
    fn clone(&self) -> Handle {
        unsafe { port_bump(self.0) };
        Handle(self.0)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        unsafe { port_end(self.0) }
    }
}

fn main() {
    let first = Handle(unsafe { port_new() });
    let _second = first.clone();
}
