use std::ffi::{c_int, c_void};

unsafe extern "C" {
    pub fn shelf_look_up(number: *const c_int, done: Option<unsafe extern "C" fn(c_int, *mut c_void)>, data: *mut c_void);
}
