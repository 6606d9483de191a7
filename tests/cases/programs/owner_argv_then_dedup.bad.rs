//! Pointers are gathered for C, and then `dedup_by` drops some of the owners that they came from.
use std::ffi::{CStr, c_char};

struct Text(*mut c_char);

impl Text {
    fn new(text: &CStr) -> Text {
        Text(unsafe { libc::strdup(text.as_ptr()) })
    }

    fn as_ptr(&self) -> *mut c_char {
        self.0
    }
}

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

fn main() {
    let mut flags: Vec<Text> = [c"-v", c"-O2", c"-g", c"-g", c"-Wall", c"-c"].map(Text::new).into();
    let argv: Vec<*mut c_char> = flags.iter().map(Text::as_ptr).collect();
    flags.dedup_by(|a, b| unsafe { libc::strcmp(a.as_ptr(), b.as_ptr()) == 0 });
    for &flag in &argv {
        unsafe { libc::puts(flag) }; //~ use-after-finalise
    }
}
