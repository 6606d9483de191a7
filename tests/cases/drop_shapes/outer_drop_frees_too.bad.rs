//! An outer `Drop` frees the pointer of a field that has its own `Drop`.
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
        unsafe { doc_free(self.0) } //~| double-finalise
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
        unsafe { doc_free(self.doc.0) }; //~ double-finalise
    }
}

fn main() {
    let _editor = Editor { doc: Doc::new(c"notes") };
}
