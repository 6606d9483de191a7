//! `mem::swap` leaves the old value in an owner that is dropped.
use std::ffi::{CStr, c_char};
use std::mem;

#[repr(C)]
struct RawDoc([u8; 0]);

unsafe extern "C" {
    fn doc_new(title: *const c_char) -> *mut RawDoc;
    fn doc_free(doc: *mut RawDoc);
}

struct Doc(*mut RawDoc);

impl Drop for Doc {
    fn drop(&mut self) {
        unsafe { doc_free(self.0) }
    }
}

impl Doc {
    pub fn new(title: &CStr) -> Self {
        Doc(unsafe { doc_new(title.as_ptr()) })
    }
}

impl Doc {
    pub fn reload(&mut self, title: &CStr) {
        let mut fresh = Doc::new(title);
        mem::swap(&mut self.0, &mut fresh.0);
    }
}

fn main() {
    Doc::new(c"old").reload(c"new");
}
