//! A macro beside the fault has a bare `$` and `~`, which the grammar lacks.
use std::ffi::{CStr, c_char};

#[repr(C)]
struct RawDoc([u8; 0]);

unsafe extern "C" {
    fn doc_new(title: *const c_char) -> *mut RawDoc;
    fn doc_free(doc: *mut RawDoc);
}

macro_rules! ignore {
    ($($token:tt)*) => {};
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
    ignore!(~ $ ~);
    unsafe { doc_free(doc.0) }; //~ double-finalise
}
