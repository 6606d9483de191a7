//! The caller forgets an owner that came from code that is not followed, and frees the pointer.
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

fn text() -> Text {
    Text(unsafe { strdup(c"a".as_ptr()) })
}

fn fetch() -> Option<Text> {
    other::pass(Some(text()))
}

fn main() {
    if let Some(text) = fetch() {
        unsafe { free(text.0.cast()) };
        std::mem::forget(text);
    }
}
