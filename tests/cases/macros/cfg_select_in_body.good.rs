//! Two `cfg_select!`s choose alike, and a configuration that matches no side does not exist.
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

pub fn reset(text: &mut Text) {
    cfg_select! {
        unix => unsafe { free(text.0.cast()) },
        windows => {}
    }
    text.0 = cfg_select! { windows => text.0, _ => std::ptr::null_mut() };
}

fn main() {
    reset(&mut Text::new());
}
