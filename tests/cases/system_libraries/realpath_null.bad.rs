//! With no buffer, `realpath` returns a new one.
use std::{ffi::*, ptr::*};

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn strdup(s: *const c_char) -> *mut c_char;
    fn puts(s: *const c_char) -> c_int;
    fn realpath(p: *const c_char, b: *mut c_char) -> *mut c_char;
}

struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe {
            free(self.0.cast());
        }
    }
}

fn main() {
    unsafe {
        let a = Text(realpath(c".".as_ptr(), null_mut()));
        free(a.0.cast()); //~ FAULT
    }
}
