//! The cleanup is a function that is not in sight, and it frees.
use std::ffi::c_char;

unsafe extern "C" {
    fn eat_by_unread_function(text: *mut c_char) -> usize;
}

pub struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

impl Text {
    pub fn pass(&mut self) {
        unsafe { eat_by_unread_function(self.0) };
        self.0 = std::ptr::null_mut();
    }
}

fn main() {
    Text(unsafe { libc::strdup(c"notes".as_ptr()) }).pass();
}
