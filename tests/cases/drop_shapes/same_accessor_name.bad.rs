//! `as_mut_ptr` returns the address in one type and the value in another, whose copy C replaces.
use std::ffi::{c_char, c_int};

#[repr(C)]
struct RawDoc([u8; 0]);

unsafe extern "C" {
    fn doc_new(title: *const c_char) -> *mut RawDoc;
    fn doc_free(doc: *mut RawDoc);
    fn doc_compact(doc: *mut *mut RawDoc) -> c_int;
}

struct Doc(*mut RawDoc);

impl Drop for Doc {
    fn drop(&mut self) {
        unsafe { doc_free(self.0) }
    }
}

struct Slot(*mut RawDoc);

impl Drop for Slot {
    fn drop(&mut self) {
        unsafe { doc_free(self.0) }
    }
}

impl Doc {
    fn as_mut_ptr(&mut self) -> *mut RawDoc {
        self.0
    }
}

impl Slot {
    fn as_mut_ptr(&mut self) -> *mut *mut RawDoc {
        &mut self.0
    }
}

fn main() {
    unsafe {
        let mut slot = Slot(doc_new(c"slot".as_ptr()));
        let mut doc = Doc(doc_new(c"doc".as_ptr()));
        doc_compact(slot.as_mut_ptr());
        doc_compact(&mut doc.as_mut_ptr()); //~ stale-after-call
    }
}
