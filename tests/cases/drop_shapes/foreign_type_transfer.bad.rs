//! C frees and nulls a copy of a `foreign_type!` owner's pointer.
use foreign_types::{ForeignType, foreign_type};
use std::ffi::c_char;

unsafe extern "C" {
    fn doc_new(title: *const c_char) -> *mut RawDoc;
    fn doc_free(doc: *mut RawDoc);
    fn doc_close(doc: *mut *mut RawDoc);
}

#[repr(C)]
pub struct RawDoc([u8; 0]);

foreign_type! {
    type CType = RawDoc;
    fn drop = doc_free;
    pub struct Doc;
    pub struct DocRef;
}

fn discard(doc: Doc) {
    unsafe { doc_close(&mut doc.as_ptr()) }; //~ stale-after-call
}

fn main() {
    discard(unsafe { Doc::from_ptr(doc_new(c"notes".as_ptr())) });
}
