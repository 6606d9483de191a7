//! Two `Drop` impls are under opposite `cfg`s, and the second one frees.
use std::ffi::c_char;

#[repr(C)]
struct RawDoc([u8; 0]);

unsafe extern "C" {
    fn doc_new(title: *const c_char) -> *mut RawDoc;
    fn doc_free(doc: *mut RawDoc);
}

struct Doc(*mut RawDoc);

#[cfg(windows)]
impl Drop for Doc {
    fn drop(&mut self) {}
}

#[cfg(not(windows))]
impl Drop for Doc {
    fn drop(&mut self) {
        unsafe { doc_free(self.0) }
    }
}

impl Doc {
    pub fn close(self) {
        unsafe { doc_free(self.0) }; //~ double-finalise
    }
}

fn main() {
    Doc(unsafe { doc_new(c"notes".as_ptr()) }).close();
}
