use cvol::Vol;
use std::ffi::{CStr, c_char};

pub(crate) struct Name {
    pub(crate) text: Vol<*mut c_char>,
}

impl Name {
    pub(crate) fn new(text: &CStr) -> Self {
        let text = Vol::new(unsafe { libc::strdup(text.as_ptr()) });
        unsafe { text.set_final(libc::free) };
        Self { text }
    }
}
