//! The pointer of a temporary `CString` is used in the same statement.
use std::ffi::{CString, c_char};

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

fn open(title: &str) -> Result<Doc, std::ffi::NulError> {
    let raw = unsafe { doc_new(CString::new(title)?.as_ptr()) };
    Ok(Doc(raw))
}

fn main() {
    open("notes").unwrap();
}
