use std::ffi::{CStr, c_char};
use std::mem::ManuallyDrop;

pub struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

impl Text {
    pub fn new(text: &CStr) -> Self {
        Text(unsafe { libc::strdup(text.as_ptr()) })
    }

    pub fn as_ptr(&self) -> *const c_char {
        self.0
    }

    pub fn into_raw(self) -> *mut c_char {
        ManuallyDrop::new(self).0
    }
}
