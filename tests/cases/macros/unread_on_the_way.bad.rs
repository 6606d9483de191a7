//! A fault is only possible if every path to it crosses an unread macro.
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

pub fn crossing(text: &mut Text, size: usize) -> Result<(), String> {
    other::check!(size > 0);
    text.0 = unsafe { strdup(c"new".as_ptr()) }; //~ overwritten-by-assignment possible
    Ok(())
}

pub fn after_each_arm(text: &mut Text, size: usize) {
    match size {
        0 => other::note!(0),
        _ => other::note!(size),
    }
    text.0 = unsafe { strdup(c"new".as_ptr()) }; //~ overwritten-by-assignment possible
}

pub fn logged(text: &mut Text) {
    other::debug!(old = text.0);
    text.0 = unsafe { strdup(c"new".as_ptr()) }; //~ overwritten-by-assignment possible
}

pub fn around(text: &mut Text, size: usize) {
    if size > 0 {
        other::note!(size);
    }
    text.0 = unsafe { strdup(c"new".as_ptr()) }; //~ overwritten-by-assignment
}

pub fn constant(text: &mut Text) {
    text.0 = unsafe { strdup(other::c_str!("new")) }; //~ overwritten-by-assignment
}

fn main() {
    let mut text = Text::new();
    crossing(&mut text, 1).unwrap();
    after_each_arm(&mut text, 1);
    logged(&mut text);
    around(&mut text, 1);
    constant(&mut text);
}
