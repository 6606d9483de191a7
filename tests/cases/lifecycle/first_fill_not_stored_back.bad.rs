//! C fills a copy of a finalised field that is still null, and an early return leaves the new value without an owner.
use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr;

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn envz_add(v: *mut *mut c_char, len: *mut usize, name: *const c_char, value: *const c_char) -> c_int;
}

struct Settings {
    bytes: *mut c_char,
    len: usize,
}

impl Drop for Settings {
    fn drop(&mut self) {
        unsafe { free(self.bytes.cast()) }
    }
}

impl Settings {
    fn define(&mut self, name: &CStr) -> bool {
        let mut bytes = self.bytes;
        unsafe { envz_add(&mut bytes, &mut self.len, name.as_ptr(), c"on".as_ptr()) }; //~ never-finalised possible
        if name.count_bytes() > 4 {
            return false; //~| never-finalised
        }
        self.bytes = bytes;
        true
    }
}

fn main() {
    for name in [c"verbose", c"colours", c"tracing"] {
        Settings { bytes: ptr::null_mut(), len: 0 }.define(name);
    }
}
