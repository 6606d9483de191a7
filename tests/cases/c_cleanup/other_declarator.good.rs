//! The attribute is on another variable of the same declaration.
use std::ffi::c_char;

unsafe extern "C" {
    fn measure(text: *mut c_char) -> usize;
}

pub struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

impl Text {
    pub fn pass(&mut self) {
        unsafe { measure(self.0) };
    }
}

fn main() {
    Text(unsafe { libc::strdup(c"notes".as_ptr()) }).pass();
}
