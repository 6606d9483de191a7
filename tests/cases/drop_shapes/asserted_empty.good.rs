//! An assertion that the field is null guards the fill.
use std::ffi::{CStr, c_char, c_int};
use std::ptr;

#[repr(C)]
struct RawDoc([u8; 0]);

unsafe extern "C" {
    fn doc_free(doc: *mut RawDoc);
    fn doc_open(name: *const c_char, out: *mut *mut RawDoc) -> c_int;
}

struct Doc(*mut RawDoc);

impl Drop for Doc {
    fn drop(&mut self) {
        unsafe { doc_free(self.0) }
    }
}

impl Doc {
    pub fn open(&mut self, name: &CStr) {
        assert!(self.0.is_null(), "already open");
        unsafe { doc_open(name.as_ptr(), &mut self.0) };
    }
}

fn main() {
    Doc(ptr::null_mut()).open(c"notes");
}
