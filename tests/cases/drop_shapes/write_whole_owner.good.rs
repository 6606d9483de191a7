//! `drop_in_place` runs before `ptr::write` replaces a whole owner.
use std::ffi::{CStr, c_char};
use std::ptr;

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

fn renew(doc: &mut Doc) {
    let fresh = Doc::new(c"new");
    unsafe { ptr::drop_in_place(doc) };
    unsafe { ptr::write(doc, fresh) };
}

fn main() {
    renew(&mut Doc::new(c"old"));
}
