//! A name means the last macro that was defined before it.
use std::ffi::{c_char, c_void};

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn strdup(s: *const c_char) -> *mut c_char;
}

struct Text(*mut c_char);

impl Text {
    fn new() -> Text {
        Text(unsafe { strdup(c"text".as_ptr()) })
    }
}

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { free(self.0.cast()) }
    }
}

macro_rules! finish { ($text:expr) => { () }; }

pub fn look(text: &Text) {
    finish!(text);
}

macro_rules! finish { ($text:expr) => { unsafe { free($text.0.cast()) } }; }

mod inner {
    macro_rules! finish { ($text:expr) => { () }; }
}

pub fn close(text: &mut Text) {
    finish!(text);
    text.0 = std::ptr::null_mut();
    macro_rules! finish { ($text:expr) => { $text.0 = unsafe { strdup(c"new".as_ptr()) } }; }
    finish!(text);
}

macro_rules! free_all {
    ($($text:expr),+) => { $(unsafe { free($text.0.cast()) };)+ };
    () => { return };
}

pub fn nothing(text: &Text) {
    free_all!();
    free_all!(text);
}

fn main() {
    let mut text = Text::new();
    look(&text);
    close(&mut text);
    nothing(&text);
}
