//! `into_raw` drops its owner. Three callers go wrong in three ways, and the mistake is one.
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

    fn into_raw(self) -> *mut c_char {
        self.0 //~ FAULT
    }
}

fn main() {
    unsafe { libc::free(Text::new(c"freed").into_raw().cast()) };
    drop(Text(Text::new(c"adopted").into_raw()));
    unsafe { libc::puts(Text::new(c"used").into_raw()) };
}
