//! The declarations use `safe fn`, `safe static` and `unsafe static`, which the grammar lacks.
use std::ffi::{c_char, c_int};

#[repr(C)]
struct RawDoc([u8; 0]);

unsafe extern "C" {
    fn doc_new(title: *const c_char) -> *mut RawDoc;
}

unsafe extern "C" {
    safe fn getpid() -> c_int;
    pub safe static opterr: c_int;
    pub unsafe static environ: *const *const c_char;
    #[link_name = "doc_free"]
    fn dispose(doc: *mut RawDoc);
}

struct Doc(*mut RawDoc);

impl Drop for Doc {
    fn drop(&mut self) {
        unsafe { dispose(self.0) }
    }
}

fn main() {
    assert!(getpid() > 0);
    let doc = Doc(unsafe { doc_new(c"notes".as_ptr()) });
    unsafe { dispose(doc.0) }; //~ double-finalise
}
