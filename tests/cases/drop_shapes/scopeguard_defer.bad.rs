//! `defer!` frees a pointer that is freed by hand on one path.
use scopeguard::defer;
use std::ffi::{CStr, c_char};

#[repr(C)]
struct RawDoc([u8; 0]);

unsafe extern "C" {
    fn doc_new(title: *const c_char) -> *mut RawDoc;
    fn doc_free(doc: *mut RawDoc);
    fn doc_length(doc: *const RawDoc) -> usize;
}

fn length(title: &CStr) -> Option<usize> {
    let raw = unsafe { doc_new(title.as_ptr()) };
    defer! { unsafe { doc_free(raw) } }
    let length = unsafe { doc_length(raw) };
    if length == 0 {
        unsafe { doc_free(raw) }; //~ double-finalise
        return None;
    }
    Some(length)
}

fn main() {
    assert_eq!(length(c""), None);
}
