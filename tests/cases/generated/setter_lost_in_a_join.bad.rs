//! Only separate paths know the index, and so the receiver of the setter. It is called on a full owner.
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
        self.0 = NonNull::new(text); //~ overwritten-by-assignment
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
    let mut all = [Text::new(), Text::new(), Text::new()];
    let mut at = 1;
    at += 1;
    let text = &mut all[at];
    unsafe { libc::strlen(text.get()) };
    text.put(ptr::null_mut());
}
