//! A string that the C object lends is copied before the object is finalised.
use std::ffi::{CStr, c_char};

#[repr(C)]
struct RawDoc([u8; 0]);

unsafe extern "C" {
    fn doc_new(title: *const c_char) -> *mut RawDoc;
    fn doc_free(doc: *mut RawDoc);
    fn doc_title(doc: *const RawDoc) -> *mut c_char;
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

fn main() {
    let doc = Doc::new(c"notes");
    let title = unsafe { CStr::from_ptr(doc_title(doc.0)) }.to_owned();
    drop(doc);
    unsafe { libc::puts(title.as_ptr()) };
}
