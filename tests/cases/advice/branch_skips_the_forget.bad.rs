//! Only one side of a branch gives the owner up, and the trace shows its condition.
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

    fn close(self, is_quiet: bool) {
        unsafe { libc::free(self.0.cast()) }; //~ double-finalise
        if is_quiet { //~| double-finalise
            std::mem::forget(self);
        }
    }
}

fn main() {
    let _ = Text::new(c"old").close(std::env::args().count() > 1);
}
