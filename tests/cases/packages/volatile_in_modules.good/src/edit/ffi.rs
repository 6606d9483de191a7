use std::ffi::{c_char, c_int};

unsafe extern "C" {
    pub(super) fn asprintf(out: *mut *mut c_char, format: *const c_char, ...) -> c_int;
}
