//! A helper gets one field of an owner, and only another field says whether the `Drop` frees it.
use std::ffi::{c_char, c_void};

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn strdup(s: *const c_char) -> *mut c_char;
}

struct Text {
    raw: *mut c_char,
    is_owned: bool,
}

impl Drop for Text {
    fn drop(&mut self) {
        if self.is_owned {
            unsafe { free(self.raw.cast()) }
        }
    }
}

struct Page {
    title: Text,
    lines: Vec<u32>,
}

fn put(cell: &mut *mut c_char, raw: *mut c_char) {
    *cell = raw; //~ overwritten-by-assignment
}

fn main() {
    let (old, new) = unsafe { (strdup(c"a".as_ptr()), strdup(c"b".as_ptr())) };
    let mut page = Page { title: Text { raw: old, is_owned: true }, lines: Vec::new() };
    page.lines.push(1);
    put(&mut page.title.raw, new);
}
