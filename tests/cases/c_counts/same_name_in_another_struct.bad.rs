//! A field of this name counts references only in another struct.
use std::ffi::c_void;

unsafe extern "C" {
    fn list_new() -> *mut c_void;
    fn list_bump(raw: *mut c_void);
    fn list_end(raw: *mut c_void);
}

pub struct Handle(*mut c_void);

impl Clone for Handle {
    fn clone(&self) -> Handle {
        unsafe { list_bump(self.0) };
        Handle(self.0) //~ double-finalise
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        unsafe { list_end(self.0) }
    }
}

fn main() {
    let first = Handle(unsafe { list_new() });
    let _second = first.clone();
}
