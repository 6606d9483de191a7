//! A public method fills the field only while a flag says that it is empty.
use std::ffi::c_char;
use std::ptr;

#[repr(C)]
struct RawDoc([u8; 0]);

unsafe extern "C" {
    fn doc_new(title: *const c_char) -> *mut RawDoc;
    fn doc_free(doc: *mut RawDoc);
}

pub struct Lazy {
    raw: *mut RawDoc,
    loaded: bool,
}

impl Drop for Lazy {
    fn drop(&mut self) {
        unsafe { doc_free(self.raw) }
    }
}

impl Lazy {
    pub fn new() -> Self {
        Lazy { raw: ptr::null_mut(), loaded: false }
    }

    pub fn load(&mut self) {
        if self.loaded {
            return;
        }
        self.raw = unsafe { doc_new(c"notes".as_ptr()) };
        self.loaded = true;
    }
}

fn main() {
    let mut lazy = Lazy::new();
    lazy.load();
    lazy.load();
}
