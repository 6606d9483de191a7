//! The owner is moved away on the path that goes on to use its pointer.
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

fn verbose() -> bool {
    std::env::args().count() == 1
}

fn archive(_doc: Doc) {}
fn main() {
    let doc = Doc::new(c"notes");
    let raw = doc.0;
    let archived = verbose();
    if archived {
        archive(doc);
    }
    if archived {
        unsafe { doc_length(raw) }; //~ use-after-finalise
    }
}
