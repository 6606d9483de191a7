//! The owner stays only after the one code that leaves the text alone.
use std::ffi::c_char;

unsafe extern "C" {
    fn text_close(text: *mut c_char, result: i32) -> i32;
}

struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

fn main() {
    unsafe {
        let text = Text(libc::strdup(c"text".as_ptr()));
        if text_close(text.0, 11) != 11 {
            std::mem::forget(text);
        }
    }
}
