//! The text that `g_string_free` leaves has an owner, and is freed by hand too.
use std::{ffi::*, ptr::*};

#[link(name = "glib-2.0")]
unsafe extern "C" {
    fn g_string_new(s: *const c_char) -> *mut c_void;
    fn g_string_free(s: *mut c_void, f: c_int) -> *mut c_char;
    fn g_free(p: *mut c_void);
}

struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe {
            g_free(self.0.cast());
        }
    }
}

fn main() {
    unsafe {
        let t = Text(g_string_free(g_string_new(c"x".as_ptr()), 0));
        g_free(t.0.cast()); //~ FAULT
    }
}
