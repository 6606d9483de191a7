//! The old value is freed too late for the `?`, which the trace shows.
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

    fn replace(&mut self, count: &str) -> Result<u8, std::num::ParseIntError> {
        let old = self.0;
        self.0 = unsafe { libc::strdup(c"new".as_ptr()) }; //~ overwritten-by-assignment
        let count = count.parse()?; //~| overwritten-by-assignment
        unsafe { libc::free(old.cast()) };
        Ok(count)
    }
}

fn main() {
    let _ = Text::new(c"old").replace("none");
}
