//! The `Drop` frees only after a call that can fail, which still makes an owner.
use std::ffi::c_char;

unsafe extern "C" {
    fn text_flush(text: *mut c_char) -> i32;
}

struct Stream(*mut c_char);

impl Drop for Stream {
    fn drop(&mut self) {
        unsafe {
            if text_flush(self.0) <= 0 {
                libc::free(self.0.cast());
            }
        }
    }
}

fn main() {
    unsafe {
        let stream = Stream(libc::strdup(c"text".as_ptr()));
        let _again = Stream(stream.0); //~ double-finalise
    }
}
