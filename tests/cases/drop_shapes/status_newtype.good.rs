//! The result is declared as a wrapper of a number.
use std::ffi::{CStr, c_char, c_int};

#[repr(transparent)]
#[derive(PartialEq)]
pub struct Code(c_int);

impl Code {
    pub const KEPT: Code = Code(0);
    pub const EMPTY: Code = Code(-3);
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
    if code != Code::KEPT {
        std::mem::forget(text);
    }
}

fn main() {
    check(Text::new(c"notes"));
    check(Text::new(c""));
}
