//! The pointer of a temporary `CString` is used in the next statement.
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
    let title = CString::new(title)?.as_ptr(); //~ use-after-finalise
    Ok(Doc(unsafe { doc_new(title) })) //~| use-after-finalise
}

fn main() {
    open("notes").unwrap();
}
