//! Two statements fill one field, under `cfg`s that exclude each other.
use std::ffi::{c_char, c_int};
use std::ptr;

#[repr(C)]
struct RawDoc([u8; 0]);

unsafe extern "C" {
    fn doc_free(doc: *mut RawDoc);
    fn doc_open(name: *const c_char, out: *mut *mut RawDoc) -> c_int;
}

struct Doc(*mut RawDoc);

impl Drop for Doc {
    fn drop(&mut self) {
        unsafe { doc_free(self.0) }
    }
}

fn open() -> Doc {
    let mut doc = Doc(ptr::null_mut());
    #[cfg(unix)]
    unsafe {
        doc_open(c"/etc/motd".as_ptr(), &mut doc.0)
    };
    #[cfg(not(unix))]
    unsafe {
        doc_open(c"motd.txt".as_ptr(), &mut doc.0)
    };
    doc
}

fn main() {
    let _doc = open();
}
