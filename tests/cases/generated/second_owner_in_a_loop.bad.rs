//! The next round frees the value by hand, which is a consequence and no second finding.
use std::ffi::c_char;

struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

fn main() {
    let mut text = Text(unsafe { libc::strdup(c"first".as_ptr()) });
    for _ in 0..2 {
        unsafe { libc::free(text.0.cast()) };
        text.0 = unsafe { libc::strdup(c"next".as_ptr()) };
        for _ in 0..std::env::args().count() {
            let _second = Text(text.0); //~ double-finalise
        }
    }
}
