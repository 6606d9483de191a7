//! `%s` follows the pointer.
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

fn main() {
    let raw = Text::new(c"notes").0; //~ use-after-finalise
    unsafe { libc::printf(c"%p had %s\n".as_ptr(), c"it".as_ptr(), raw) }; //~| use-after-finalise
}
