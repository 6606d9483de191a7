//! A `goto` out of the block runs the cleanup.
use std::ffi::c_char;

unsafe extern "C" {
    fn eat_on_goto(text: *mut c_char) -> usize;
}

pub struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

impl Text {
    pub fn pass(&mut self) {
        unsafe { eat_on_goto(self.0) }; //~ double-finalise
    }
}

fn main() {
    Text(unsafe { libc::strdup(c"notes".as_ptr()) }).pass();
}
