//! Logging a pointer does not give it away, however the macro is imported.
#[macro_use]
extern crate log;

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

mod prelude {
    pub(crate) use tracing::{Level, info_span as section};
}

mod traced {
    use super::prelude::*;

    pub fn clear(text: &mut super::Text) {
        let _span = section!("clear", old = ?text.0).entered();
        tracing::event!(target: "text", parent: None, Level::INFO, { text.old = ?text.0 }, "at {:?}", text.0);
        text.0 = std::ptr::null_mut(); //~ overwritten-by-assignment
    }
}

pub fn clear(text: &mut Text) {
    debug!("at {:?}", text.0);
    text.0 = std::ptr::null_mut(); //~ overwritten-by-assignment
}

fn main() {
    clear(&mut Text::new());
    traced::clear(&mut Text::new());
}
