//! `close` takes the pointer out of its `Option`.
use std::ffi::c_char;
use std::ptr::NonNull;

#[repr(C)]
struct RawDoc([u8; 0]);

unsafe extern "C" {
    fn doc_new(title: *const c_char) -> *mut RawDoc;
    fn doc_free(doc: *mut RawDoc);
}

struct Doc(Option<NonNull<RawDoc>>);

impl Drop for Doc {
    fn drop(&mut self) {
        if let Some(raw) = self.0 {
            unsafe { doc_free(raw.as_ptr()) }
        }
    }
}

impl Doc {
    pub fn close(mut self) {
        if let Some(raw) = self.0.take() {
            unsafe { doc_free(raw.as_ptr()) };
        }
    }
}

fn main() {
    Doc(NonNull::new(unsafe { doc_new(c"notes".as_ptr()) })).close();
}
