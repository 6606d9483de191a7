//! A `NonNull` field is replaced, and the old value gets an owner.
use std::ffi::{CStr, c_char};
use std::mem;
use std::ptr::NonNull;

#[repr(C)]
struct RawDoc([u8; 0]);

unsafe extern "C" {
    fn doc_new(title: *const c_char) -> *mut RawDoc;
    fn doc_free(doc: *mut RawDoc);
    fn doc_copy(doc: *const RawDoc) -> *mut RawDoc;
}

struct Doc {
    raw: NonNull<RawDoc>,
}

impl Drop for Doc {
    fn drop(&mut self) {
        unsafe { doc_free(self.raw.as_ptr()) }
    }
}

impl Doc {
    pub fn new(title: &CStr) -> Option<Self> {
        NonNull::new(unsafe { doc_new(title.as_ptr()) }).map(|raw| Self { raw })
    }

    pub fn detach(&mut self) {
        let copy = NonNull::new(unsafe { doc_copy(self.raw.as_ptr()) }).expect("out of memory");
        drop(Self { raw: mem::replace(&mut self.raw, copy) });
    }
}

fn main() {
    Doc::new(c"notes").unwrap().detach();
}
