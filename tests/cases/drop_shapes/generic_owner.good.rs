//! A generic owner finds its destructor through a trait, and `set` calls it.
use std::ffi::c_char;

#[repr(C)]
struct RawDoc([u8; 0]);

unsafe extern "C" {
    fn doc_new(title: *const c_char) -> *mut RawDoc;
    fn doc_free(doc: *mut RawDoc);
}

trait Release {
    unsafe fn release(raw: *mut Self);
}

impl Release for RawDoc {
    unsafe fn release(raw: *mut Self) {
        unsafe { doc_free(raw) }
    }
}

struct Owned<T: Release>(*mut T);

impl<T: Release> Drop for Owned<T> {
    fn drop(&mut self) {
        unsafe { T::release(self.0) }
    }
}

impl<T: Release> Owned<T> {
    fn set(&mut self, raw: *mut T) {
        unsafe { T::release(self.0) };
        self.0 = raw;
    }
}

fn main() {
    let mut doc: Owned<RawDoc> = Owned(unsafe { doc_new(c"old".as_ptr()) });
    doc.set(unsafe { doc_new(c"new".as_ptr()) });
}
