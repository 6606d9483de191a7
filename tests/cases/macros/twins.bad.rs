//! `#[cfg]` gives a macro two definitions, and the first is the wrong one.
use std::ffi::{c_char, c_void};

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn strdup(s: *const c_char) -> *mut c_char;
}

struct Text(*mut c_char);

impl Text {
    fn new() -> Text {
        Text(unsafe { strdup(c"text".as_ptr()) })
    }
}

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { free(self.0.cast()) }
    }
}

#[macro_use]
mod platform {
    #[cfg(unix)]
    macro_rules! release { ($p:expr) => { () }; }
    #[cfg(not(unix))]
    macro_rules! release { ($p:expr) => { unsafe { free($p.cast()) } }; }
}

pub fn clear(text: &mut Text) {
    release!(text.0);
    text.0 = std::ptr::null_mut(); //~ overwritten-by-assignment
}

fn main() {
    clear(&mut Text::new());
}
