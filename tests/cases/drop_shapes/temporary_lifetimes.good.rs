//! Temporaries live on in a `match` scrutinee and behind a `let` reference.
use std::ffi::{CStr, c_char};

#[repr(C)]
struct RawDoc([u8; 0]);

unsafe extern "C" {
    fn doc_new(title: *const c_char) -> *mut RawDoc;
    fn doc_free(doc: *mut RawDoc);
    fn doc_length(doc: *const RawDoc) -> usize;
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
    fn as_ptr(&self) -> *const RawDoc {
        self.0
    }
}

fn main() {
    let length = match Doc::new(c"first").as_ptr() {
        raw if raw.is_null() => 0,
        raw => unsafe { doc_length(raw) },
    };
    let extended = &Doc::new(c"again");
    let raw = extended.as_ptr();
    assert_eq!(unsafe { doc_length(raw) }, length);
}
