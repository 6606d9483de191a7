//! The value of a `scopeguard` gets an owner while the guard is armed.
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

fn checked(title: &CStr) -> Option<Doc> {
    let guard = scopeguard::guard(unsafe { doc_new(title.as_ptr()) }, |raw| unsafe { doc_free(raw) });
    if unsafe { doc_length(*guard) } == 0 {
        return None;
    }
    Some(Doc(*guard)) //~ double-finalise
}

fn main() {
    assert!(checked(c"notes").is_some());
}
