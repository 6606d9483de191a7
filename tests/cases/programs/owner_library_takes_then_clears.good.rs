//! A library with no caller: every pointer is copied out of the caller's vector, whose length is then set to zero.
use std::ffi::{CStr, c_char};

pub struct Text(*mut c_char);

impl Text {
    pub fn new(text: &CStr) -> Text {
        Text(unsafe { libc::strdup(text.as_ptr()) })
    }

    fn as_ptr(&self) -> *mut c_char {
        self.0
    }
}

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

#[derive(Default)]
pub struct StringList {
    items: Vec<*mut c_char>,
}

impl Drop for StringList {
    fn drop(&mut self) {
        self.items.drain(..).for_each(|item| unsafe { libc::free(item.cast()) });
    }
}

impl StringList {
    pub fn append(&mut self, texts: &mut Vec<Text>) {
        self.items.extend(texts.iter().map(Text::as_ptr));
        unsafe { texts.set_len(0) };
    }

    pub fn pop(&mut self) -> Option<Text> {
        self.items.pop().map(Text)
    }
}

include!(concat!("owner_library_takes_then_clears", ".inc"));
