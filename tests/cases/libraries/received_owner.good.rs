//! An owner comes out of code that is not followed, and is freed before it is overwritten.
use std::ffi::{c_char, c_int, c_void};

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn strdup(s: *const c_char) -> *mut c_char;
    fn asprintf(out: *mut *mut c_char, format: *const c_char, ...) -> c_int;
}

pub struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { free(self.0.cast()) }
    }
}

fn main() {
    let mut text: Text = other::pass(Text(unsafe { strdup(c"a".as_ptr()) }));
    unsafe { free(text.0.cast()) };
    text.0 = unsafe { strdup(c"x".as_ptr()) };
}
