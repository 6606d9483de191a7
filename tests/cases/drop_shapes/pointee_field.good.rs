//! A setter overwrites a field of the C struct that its destructor leaves alone.
use std::ffi::{CStr, c_char};

unsafe extern "C" {
    fn doc_new(title: *const c_char) -> *mut RawDoc;
    fn doc_free(doc: *mut RawDoc);
}

#[repr(C)]
struct RawDoc {
    id: i64,
    title: *mut c_char,
    kind: *const c_char,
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
    pub fn label(&mut self, text: &'static CStr) {
        let raw = unsafe { &mut *self.0 };
        raw.kind = text.as_ptr();
    }
}

fn main() {
    Doc::new(c"notes").label(c"memo");
}
