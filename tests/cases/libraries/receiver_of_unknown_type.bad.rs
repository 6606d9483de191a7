//! A private method overwrites its field, and is called only on a value whose type is not known.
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

impl Text {
    fn refill(&mut self) {
        unsafe { asprintf(&mut self.0, c"x".as_ptr()) }; //~ overwritten-by-call possible
    }
}

fn main() {
    other::pass(text()).refill();
}
