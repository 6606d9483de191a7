//! A path keeps to one configuration from one `#[cfg]` twin of a macro to the next.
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

cfg_if::cfg_if! {
    if #[cfg(unix)] {
        macro_rules! before { ($p:expr) => { unsafe { free($p.cast()) } }; }
        macro_rules! after { ($p:expr) => { () }; }
    } else {
        macro_rules! before { ($p:expr) => { () }; }
        macro_rules! after { ($p:expr) => { unsafe { free($p.cast()) } }; }
    }
}

pub fn clear(text: &mut Text) {
    before!(text.0);
    after!(text.0);
    text.0 = std::ptr::null_mut();
}

fn main() {
    clear(&mut Text::new());
}
