//! A `foreign_type!` owner is forgotten once C has freed its pointer.
use foreign_types::{ForeignType, foreign_type};
use std::ffi::c_char;
use std::mem;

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
    unsafe { doc_close(&mut doc.as_ptr()) };
    mem::forget(doc);
}

fn main() {
    discard(unsafe { Doc::from_ptr(doc_new(c"notes".as_ptr())) });
}
