//! A wrapper is found by the address that C hands back, and gives its value up before that address is freed.
use std::collections::HashMap;
use std::ffi::c_char;

struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

unsafe extern "C" {
    fn __xpg_basename(path: *mut c_char) -> *mut c_char;
}

fn main() {
    let mut texts = HashMap::new();
    let raw = unsafe { libc::strdup(c"name".as_ptr()) };
    texts.insert(raw, Text(raw));
    // With no slash in it, the name is its own last part.
    let same = unsafe { __xpg_basename(raw) };
    if let Some(mut text) = texts.remove(&same) {
        text.0 = std::ptr::null_mut();
        unsafe { libc::free(same.cast()) };
    }
}
