//! C fills the value of a `scopeguard` again only after a failure.
use scopeguard::guard;
use std::ffi::{c_char, c_int};
use std::ptr;

#[repr(C)]
struct RawDoc([u8; 0]);

unsafe extern "C" {
    fn doc_free(doc: *mut RawDoc);
    fn doc_open(name: *const c_char, out: *mut *mut RawDoc) -> c_int;
}

fn main() {
    let mut doc = guard(ptr::null_mut(), |raw| unsafe { doc_free(raw) });
    unsafe {
        if doc_open(c"local".as_ptr(), &mut *doc) != 0 {
            doc_open(c"global".as_ptr(), &mut *doc);
        }
    }
}
