//! The faulty function has an attribute on a struct pattern's field, which the grammar lacks.
use std::ffi::{CStr, c_char};

#[repr(C)]
struct RawDoc([u8; 0]);

unsafe extern "C" {
    fn doc_new(title: *const c_char) -> *mut RawDoc;
    fn doc_free(doc: *mut RawDoc);
}

struct Options {
    title: &'static CStr,
    #[cfg(unix)]
    mode: u32,
}

struct Doc(*mut RawDoc);

impl Drop for Doc {
    fn drop(&mut self) {
        unsafe { doc_free(self.0) }
    }
}

impl Doc {
    pub fn new(title: &CStr) -> Self {
        Doc(unsafe { doc_new(title.as_ptr()) })
    }
}

impl Doc {
    pub fn apply(&mut self, options: Options) {
        let Options {
            title,
            #[cfg(unix)]
                mode: _,
        } = options;
        self.0 = unsafe { doc_new(title.as_ptr()) }; //~ overwritten-by-assignment
    }
}

fn main() {
    Doc::new(c"old").apply(Options {
        title: c"new",
        #[cfg(unix)]
        mode: 0,
    });
}
