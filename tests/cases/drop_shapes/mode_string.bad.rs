//! A string is compared twice.
use std::ffi::{CStr, c_char};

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

pub fn finish(mode: &str) {
    let text = Text::new(c"notes");
    if mode == "close" {
        unsafe { libc::free(text.0.cast()) }; //~ double-finalise
    }
    if mode == "keep" {
        std::mem::forget(text);
    }
}

fn main() {
    finish("close");
}
