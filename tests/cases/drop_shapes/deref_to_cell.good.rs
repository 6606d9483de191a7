//! `DerefMut` returns the field, so C updates the cell itself.
use std::ffi::{CStr, c_char, c_int};
use std::ops::{Deref, DerefMut};

#[repr(C)]
struct RawDoc([u8; 0]);

unsafe extern "C" {
    fn doc_new(title: *const c_char) -> *mut RawDoc;
    fn doc_free(doc: *mut RawDoc);
    fn doc_compact(doc: *mut *mut RawDoc) -> c_int;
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

impl Deref for Doc {
    type Target = *mut RawDoc;
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Doc {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

fn main() {
    let mut doc = Doc::new(c"notes");
    unsafe { doc_compact(&mut *doc) };
}
