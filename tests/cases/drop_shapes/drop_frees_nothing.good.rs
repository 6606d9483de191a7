//! A `Drop` whose C call only reads does not make its type an owner.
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

#[derive(Clone)]
struct Audit(*mut RawDoc);

impl Drop for Audit {
    fn drop(&mut self) {
        println!("{}", unsafe { doc_length(self.0) });
    }
}

fn main() {
    let (first, second) = (Doc::new(c"first"), Doc::new(c"second"));
    let mut audit = Audit(first.0);
    let _earlier = audit.clone();
    audit.0 = second.0;
}
