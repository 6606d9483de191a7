//! `realloc` to size 0 frees, and returns null.
use std::{ffi::*, ptr::*};

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn strdup(s: *const c_char) -> *mut c_char;
    fn puts(s: *const c_char) -> c_int;
    fn realloc(p: *mut c_void, n: usize) -> *mut c_void;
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
        let mut a = Text(strdup(c"x".as_ptr()));
        let p = realloc(a.0.cast(), 0); //~ FAULT
        if !p.is_null() {
            a.0 = p.cast();
        }
    }
}
