//! A cache in an `Option` is filled on every call.
use std::ffi::c_char;

#[repr(C)]
struct RawDoc([u8; 0]);

unsafe extern "C" {
    fn doc_new(title: *const c_char) -> *mut RawDoc;
    fn doc_free(doc: *mut RawDoc);
    fn doc_length(doc: *const RawDoc) -> usize;
}

#[derive(Default)]
struct Cache {
    doc: Option<*mut RawDoc>,
}

impl Drop for Cache {
    fn drop(&mut self) {
        match self.doc.take() {
            Some(raw) => unsafe { doc_free(raw) },
            None => {}
        }
    }
}

impl Cache {
    pub fn length(&mut self) -> usize {
        self.doc = Some(unsafe { doc_new(c"notes".as_ptr()) }); //~ overwritten-by-assignment
        self.doc.map_or(0, |raw| unsafe { doc_length(raw) })
    }
}

fn main() {
    let mut cache = Cache::default();
    assert_eq!(cache.length(), cache.length());
}
