//! A field that the C destructor frees gets a Rust owner too.
use std::ffi::{CStr, c_char};

unsafe extern "C" {
    fn doc_new(title: *const c_char) -> *mut RawDoc;
    fn doc_free(doc: *mut RawDoc);
}

#[repr(C)]
struct RawDoc {
    id: i64,
    title: *mut c_char,
    kind: *const c_char,
}

struct Doc(*mut RawDoc);

impl Drop for Doc {
    fn drop(&mut self) {
        unsafe { doc_free(self.0) } //~| double-finalise
    }
}

impl Doc {
    pub fn new(title: &CStr) -> Self {
        Doc(unsafe { doc_new(title.as_ptr()) })
    }
}

struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

impl Doc {
    pub fn into_title(self) -> Text {
        Text(unsafe { (*self.0).title }) //~ double-finalise
    }
}

fn main() {
    let _title = Doc::new(c"notes").into_title();
}
