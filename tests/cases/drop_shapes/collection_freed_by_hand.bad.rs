//! `close` frees every element and leaves them in the vector.
use std::ffi::c_char;

#[repr(C)]
struct RawDoc([u8; 0]);

unsafe extern "C" {
    fn doc_new(title: *const c_char) -> *mut RawDoc;
    fn doc_free(doc: *mut RawDoc);
}

struct Library {
    docs: Vec<*mut RawDoc>,
}

impl Drop for Library {
    fn drop(&mut self) {
        self.docs.iter().for_each(|doc| unsafe { doc_free(*doc) });
    }
}

impl Library {
    pub fn close(mut self) {
        for doc in self.docs.iter_mut() {
            unsafe { doc_free(*doc) }; //~ double-finalise
        }
    }
}

fn main() {
    Library { docs: vec![unsafe { doc_new(c"notes".as_ptr()) }] }.close();
}
