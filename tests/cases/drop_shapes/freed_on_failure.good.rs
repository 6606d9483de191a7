//! C frees a copy on failure, and the owner is forgotten on that path.
use std::ffi::{CStr, c_char, c_int};
use std::mem;

#[repr(C)]
struct RawDoc([u8; 0]);

unsafe extern "C" {
    fn doc_new(title: *const c_char) -> *mut RawDoc;
    fn doc_free(doc: *mut RawDoc);
    fn doc_validate(doc: *mut *mut RawDoc) -> c_int;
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

fn validated(doc: Doc) -> Option<Doc> {
    let mut raw = doc.0;
    let status = unsafe { doc_validate(&mut raw) };
    if status < 0 {
        mem::forget(doc);
        return None;
    }
    Some(doc)
}

fn main() {
    assert!(validated(Doc::new(c"notes")).is_some());
    assert!(validated(Doc::new(c"")).is_none());
}
