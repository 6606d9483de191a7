//! The C counter has nothing to do with ownership, whatever its name.
use std::ffi::c_void;

unsafe extern "C" {
    fn page_new() -> *mut c_void;
    fn page_bump(raw: *mut c_void);
    fn page_end(raw: *mut c_void);
}

pub struct Handle(*mut c_void);

impl Clone for Handle {
    fn clone(&self) -> Handle {
        unsafe { page_bump(self.0) };
        Handle(self.0) //~ double-finalise
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        unsafe { page_end(self.0) }
    }
}

fn main() {
    let first = Handle(unsafe { page_new() });
    let _second = first.clone();
}
