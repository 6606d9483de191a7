//! The count's address is passed to functions that are not in sight.
use std::ffi::c_void;

unsafe extern "C" {
    fn task_new() -> *mut c_void;
    fn task_bump(raw: *mut c_void);
    fn task_end(raw: *mut c_void);
}

pub struct Handle(*mut c_void);

impl Clone for Handle {
    fn clone(&self) -> Handle {
        unsafe { task_bump(self.0) };
        Handle(self.0)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        unsafe { task_end(self.0) }
    }
}

fn main() {
    let first = Handle(unsafe { task_new() });
    let _second = first.clone();
}
