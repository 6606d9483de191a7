//! A free by hand and a `Drop` that frees are under opposite `cfg`s.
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
        #[cfg(windows)]
        unsafe {
            doc_free(self.0)
        };
    }
}

fn main() {
    Doc(unsafe { doc_new(c"notes".as_ptr()) }).close();
}
