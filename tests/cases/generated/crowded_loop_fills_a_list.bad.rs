//! Each round makes an owner that may be empty, so the states of the loop are thinned. One with full owners is kept.
use std::ffi::c_char;
use std::ptr::{self, NonNull};

struct Text(Option<NonNull<c_char>>);

impl Text {
    fn new() -> Text {
        Text(NonNull::new(unsafe { libc::strdup(c"text".as_ptr()) }))
    }

    fn get(&self) -> *mut c_char {
        self.0.map(NonNull::as_ptr).unwrap_or(ptr::null_mut())
    }

    fn put(&mut self, text: *mut c_char) {
        self.0 = NonNull::new(text); //~ overwritten-by-assignment possible
    }
}

impl Drop for Text {
    fn drop(&mut self) {
        if let Some(text) = self.0 {
            unsafe { libc::free(text.as_ptr().cast()) };
        }
    }
}

fn main() {
    let mut all: Vec<_> = (0..20).map(|_| Text::new()).collect();
    let text = &mut all[13];
    unsafe { libc::strlen(text.get()) };
    text.put(ptr::null_mut());
}
