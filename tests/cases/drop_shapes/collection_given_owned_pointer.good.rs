//! A pointer joins a collection that frees it, and its first owner is forgotten.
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

struct Library(Vec<*mut RawDoc>);

impl Drop for Library {
    fn drop(&mut self) {
        while let Some(doc) = self.0.pop() {
            unsafe { doc_free(doc) }
        }
    }
}

impl Library {
    pub fn add(&mut self, doc: Doc) {
        self.0.push(doc.0);
        mem::forget(doc);
    }
}

fn main() {
    Library(Vec::new()).add(Doc::new(c"notes"));
}
