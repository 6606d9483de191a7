//! The result is tested by code that is not followed.
use std::ffi::{CStr, c_char, c_int};

unsafe extern "C" {
    fn slot_check(text: *mut *mut c_char) -> c_int;
}

struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

impl Text {
    fn new(text: &CStr) -> Self {
        Text(unsafe { libc::strdup(text.as_ptr()) })
    }
}

fn check(text: Text) {
    let mut raw = text.0;
    let code = unsafe { slot_check(&mut raw) };
    if usize::try_from(code).is_err() {
        std::mem::forget(text);
    }
}

fn main() {
    check(Text::new(c"notes"));
    check(Text::new(c""));
}
