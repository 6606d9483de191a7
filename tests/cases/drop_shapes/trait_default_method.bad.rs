//! A trait's default `into_raw` does not forget `self`.
use std::ffi::{CStr, c_char};

#[repr(C)]
struct RawDoc([u8; 0]);

unsafe extern "C" {
    fn doc_new(title: *const c_char) -> *mut RawDoc;
    fn doc_free(doc: *mut RawDoc);
    fn doc_length(doc: *const RawDoc) -> usize;
}

trait Binding: Sized {
    type Raw: Copy;
    fn raw(&self) -> Self::Raw;
    fn into_raw(self) -> Self::Raw {
        self.raw() //~ use-after-finalise
    }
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

impl Binding for Doc {
    type Raw = *mut RawDoc;
    fn raw(&self) -> *mut RawDoc {
        self.0
    }
}

fn main() {
    let raw = Doc::new(c"notes").into_raw();
    let length = unsafe { doc_length(raw) }; //~| use-after-finalise
    assert_eq!(length, 5);
}
