//! An error-checking macro returns before the write-back.
use std::ffi::{CStr, c_char, c_int};

#[repr(C)]
struct RawDoc([u8; 0]);

unsafe extern "C" {
    fn doc_new(title: *const c_char) -> *mut RawDoc;
    fn doc_free(doc: *mut RawDoc);
    fn doc_compact(doc: *mut *mut RawDoc) -> c_int;
}

macro_rules! check {
    ($status:expr) => {
        match $status {
            0 => (),
            code => return Err(code),
        }
    };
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
    pub fn compact(&mut self) -> Result<(), c_int> {
        let mut raw = self.0;
        check!(unsafe { doc_compact(&mut raw) }); //~ stale-after-call
        self.0 = raw;
        Ok(())
    }
}

fn main() {
    assert!(Doc::new(c"").compact().is_err());
}
