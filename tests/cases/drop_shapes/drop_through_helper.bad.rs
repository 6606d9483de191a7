//! `Drop` frees through a helper and a getter, and `finish` calls the same helper.
use std::ffi::c_char;

#[repr(C)]
struct RawDoc([u8; 0]);

unsafe extern "C" {
    fn doc_new(title: *const c_char) -> *mut RawDoc;
    fn doc_free(doc: *mut RawDoc);
}

struct Doc {
    raw: *mut RawDoc,
}

impl Doc {
    fn raw(&self) -> *mut RawDoc {
        self.raw
    }

    fn release(&mut self) {
        unsafe { doc_free(self.raw()) }; //~| double-finalise
    }

    pub fn finish(mut self) {
        self.release(); //~ double-finalise
    }
}

impl Drop for Doc {
    fn drop(&mut self) {
        self.release();
    }
}

fn main() {
    Doc { raw: unsafe { doc_new(c"notes".as_ptr()) } }.finish();
}
