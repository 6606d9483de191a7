//! `let _` does not bind, so the owner is finalised at once.
use std::ffi::c_char;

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

fn main() {
    let raw = unsafe { doc_new(c"notes".as_ptr()) };
    let _ = Doc(raw); //~ use-after-finalise
    assert_eq!(unsafe { doc_length(raw) }, 5); //~| use-after-finalise
}
