//! A conversion moves the pointer into another type and lets the first owner drop.
use std::ffi::{CStr, c_char};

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

struct Sealed {
    raw: *mut RawDoc,
}

impl Drop for Sealed {
    fn drop(&mut self) {
        unsafe { doc_free(self.raw) }
    }
}

impl From<Doc> for Sealed {
    fn from(doc: Doc) -> Self {
        Sealed { raw: doc.0 } //~ double-finalise
    }
}

fn main() {
    let _sealed: Sealed = Doc::new(c"notes").into();
}
