use super::view::Text;
use std::ffi::CStr;

impl Text {
    pub fn set(&mut self, text: &CStr) {
        self.raw = unsafe { libc::strdup(text.as_ptr()) };
    }
}
