//! The cleanup finds null, so the value is lost when the owner lets go.
use std::ffi::c_char;

unsafe extern "C" {
    fn disarm(text: *mut c_char) -> usize;
}

pub struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

impl Text {
    pub fn pass(&mut self) {
        unsafe { disarm(self.0) };
        self.0 = std::ptr::null_mut(); //~ overwritten-by-assignment
    }
}

fn main() {
    Text(unsafe { libc::strdup(c"notes".as_ptr()) }).pass();
}
