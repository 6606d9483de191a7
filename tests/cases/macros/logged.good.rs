//! A field of `tracing` is no assignment to the variable of that name.
use std::ffi::{c_char, c_void};

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn strdup(s: *const c_char) -> *mut c_char;
    fn strlen(s: *const c_char) -> usize;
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

fn main() {
    let mut text = Text::new();
    let url = String::from("url");
    tracing::info!(url = format!("{url}/").as_str(), text = ?std::ptr::null::<u8>(), "fetching");
    tracing::warn!(pointer = ?text.0, %url);
    println!("{url} {}", unsafe { strlen(text.0) });
    text = Text::new();
}
