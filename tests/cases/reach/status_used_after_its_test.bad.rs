//! C moves a copy of a finalised pointer. Its result is tested, and only afterwards computed with.
use std::ffi::{CStr, c_char, c_int, c_void};

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn strdup(s: *const c_char) -> *mut c_char;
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
    fn define(&mut self, name: &CStr) -> c_int {
        let mut bytes = self.bytes;
        let error = unsafe { envz_add(&mut bytes, &mut self.len, name.as_ptr(), c"on".as_ptr()) }; //~ stale-after-call
        if error != 0 {
            eprintln!("out of memory");
        }
        -error
    }
}

fn main() {
    let mut settings = Settings { bytes: unsafe { strdup(c"a=1".as_ptr()) }, len: 4 };
    settings.define(c"verbose");
}
