//! The destructor lowers the counter, and frees whatever it is.
use std::ffi::c_void;

unsafe extern "C" {
    fn room_new() -> *mut c_void;
    fn room_bump(raw: *mut c_void);
    fn room_end(raw: *mut c_void);
}

pub struct Handle(*mut c_void);

impl Clone for Handle {
    fn clone(&self) -> Handle {
        unsafe { room_bump(self.0) };
        Handle(self.0) //~ double-finalise
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        unsafe { room_end(self.0) }
    }
}

fn main() {
    let first = Handle(unsafe { room_new() });
    let _second = first.clone();
}
