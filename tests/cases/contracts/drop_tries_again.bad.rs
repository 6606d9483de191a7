//! The `Drop` tries again after one error, and its first try frees what has been freed already.
use std::ffi::c_char;

unsafe extern "C" {
    fn text_close(text: *mut c_char, result: i32) -> i32;
    fn last_error() -> i32;
}

struct Stream(*mut c_char);

impl Drop for Stream {
    fn drop(&mut self) {
        unsafe {
            while text_close(self.0, 0) == 11 && last_error() == 11 {}
        }
    }
}

fn main() {
    unsafe {
        let stream = Stream(libc::strdup(c"text".as_ptr()));
        text_close(stream.0, 0); //~ double-finalise
    }
}
