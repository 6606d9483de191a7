//! A wrapper's own into_raw gives its pointer straight to a function that only reads.
use std::ffi::c_char;

pub struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) };
    }
}

impl Text {
    fn into_raw(text: Text) -> *mut c_char {
        let raw = text.0;
        std::mem::forget(text);
        raw
    }
}

pub fn length(text: Text) -> usize {
    unsafe { libc::strlen(Text::into_raw(text)) } //~ never-finalised
}

fn main() {
    for word in [c"hello", c"again"] {
        println!("{}", length(Text(unsafe { libc::strdup(word.as_ptr()) })));
    }
}
