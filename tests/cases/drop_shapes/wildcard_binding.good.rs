//! `let _owner` binds, so the owner lives to the end of the scope.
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
    let _owner = Doc(raw);
    assert_eq!(unsafe { doc_length(raw) }, 5);
}
