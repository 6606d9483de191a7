//! The method returns between the free and the reset, and its caller drops the owner.
use std::ffi::{CStr, c_char};

struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

impl Text {
    fn new(text: &CStr) -> Self {
        Text(unsafe { libc::strdup(text.as_ptr()) })
    }

    fn clear(&mut self, is_last: bool) {
        unsafe { libc::free(self.0.cast()) }; //~ double-finalise
        if is_last {
            return; //~| double-finalise
        }
        self.0 = std::ptr::null_mut();
    }
}

fn main() {
    let _ = Text::new(c"old").clear(std::env::args().count() == 1);
}
