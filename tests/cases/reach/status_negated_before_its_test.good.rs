//! A result is negated, and the pointer is stored back on success.
use std::ffi::{c_char, c_int};

unsafe extern "C" {
    fn envz_add(v: *mut *mut c_char, len: *mut usize, name: *const c_char, value: *const c_char) -> c_int;
}

struct Settings {
    bytes: *mut c_char,
    len: usize,
}

impl Drop for Settings {
    fn drop(&mut self) {
        unsafe { libc::free(self.bytes.cast()) }
    }
}

fn settings() -> Settings {
    Settings { bytes: unsafe { libc::strdup(c"a=1".as_ptr()) }, len: 4 }
}

fn define(settings: &mut Settings) -> c_int {
    let mut bytes = settings.bytes;
    let code = unsafe { envz_add(&mut bytes, &mut settings.len, c"b".as_ptr(), c"2".as_ptr()) };
    let error = -code;
    if error == 0 {
        settings.bytes = bytes;
    }
    error
}

fn main() {
    let _ = define(&mut settings());
}
