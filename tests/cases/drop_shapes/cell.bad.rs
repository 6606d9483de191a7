//! C writes a live `Cell` through `as_ptr`, which here is the cell's address.
use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int};
use std::ptr;

#[repr(C)]
struct RawDoc([u8; 0]);

unsafe extern "C" {
    fn doc_free(doc: *mut RawDoc);
    fn doc_open(name: *const c_char, out: *mut *mut RawDoc) -> c_int;
}

struct Doc(Cell<*mut RawDoc>);

impl Drop for Doc {
    fn drop(&mut self) {
        unsafe { doc_free(self.0.get()) }
    }
}

impl Doc {
    pub fn load(&self, name: &CStr) -> bool {
        unsafe { doc_open(name.as_ptr(), self.0.as_ptr()) == 0 } //~ overwritten-by-call
    }
}

fn main() {
    let doc = Doc(Cell::new(ptr::null_mut()));
    assert!(doc.load(c"one") && doc.load(c"two"));
}
