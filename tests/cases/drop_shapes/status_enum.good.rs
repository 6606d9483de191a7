//! The result is declared as an enum.
use std::ffi::{CStr, c_char};

#[repr(C)]
#[derive(Clone, Copy, PartialEq)]
pub enum Code {
    Kept,
    Empty = -3,
    Gone,
}

unsafe extern "C" {
    fn slot_check(text: *mut *mut c_char) -> Code;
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
    if matches!(code, Code::Gone) {
        std::mem::forget(text);
    }
}

fn main() {
    check(Text::new(c"notes"));
    check(Text::new(c""));
}
