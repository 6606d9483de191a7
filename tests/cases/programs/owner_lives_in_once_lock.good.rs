//! An owner is moved into a static `OnceLock`, so its pointer outlives the function that made it.
use std::ffi::{CStr, c_char};
use std::sync::OnceLock;

struct Text(*mut c_char);

impl Text {
    fn new(text: &CStr) -> Text {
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

unsafe impl Send for Text {}
unsafe impl Sync for Text {}

static IDENT: OnceLock<Text> = OnceLock::new();

fn ident(wanted: &CStr) -> *const c_char {
    let candidate = Text::new(wanted);
    let raw = candidate.as_ptr();
    match IDENT.set(candidate) {
        Ok(()) => raw,
        Err(_too_late) => IDENT.get().unwrap().as_ptr(),
    }
}

fn main() {
    let (first, second) = (ident(c"daemon"), ident(c"other"));
    unsafe {
        libc::puts(first);
        libc::puts(second);
    }
}
