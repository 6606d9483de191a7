//! `ptr::read` copies an owner out of a struct that is still dropped.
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

struct Editor {
    doc: Doc,
}

impl Drop for Editor {
    fn drop(&mut self) {
        println!("closed");
    }
}

impl Editor {
    pub fn into_doc(self) -> Doc {
        unsafe { ptr::read(&self.doc) } //~ double-finalise
    }
}

fn main() {
    Editor { doc: Doc::new(c"notes") }.into_doc();
}
