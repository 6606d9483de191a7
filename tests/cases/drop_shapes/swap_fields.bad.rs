//! The result of `mem::replace` is thrown away.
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

impl Doc {
    pub fn reload(&mut self, title: &CStr) {
        let _ = mem::replace(&mut self.0, unsafe { doc_new(title.as_ptr()) }); //~ overwritten-by-assignment
    }
}

fn main() {
    Doc::new(c"old").reload(c"new");
}
