//! Each side of a `cfg_select!` is analysed, as a statement and as an expression.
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

pub fn statement(text: &mut Text) {
    cfg_select! {
        windows => { let new = text.0; }
        _ => { let new = unsafe { strdup(c"new".as_ptr()) }; }
    }
    text.0 = new; //~ overwritten-by-assignment
}

pub fn expression(text: &mut Text) {
    text.0 = cfg_select! { windows => text.0, unix => std::ptr::null_mut() }; //~ overwritten-by-assignment
}

fn main() {
    statement(&mut Text::new());
    expression(&mut Text::new());
}
