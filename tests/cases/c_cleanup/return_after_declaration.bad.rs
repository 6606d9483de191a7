//! On this path the variable is reached, so its cleanup runs.
use std::ffi::c_char;

unsafe extern "C" {
    fn eat_if(text: *mut c_char, wanted: i32) -> usize;
}

pub struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

impl Text {
    pub fn pass(&mut self) {
        unsafe { eat_if(self.0, 1) }; //~ double-finalise
    }
}

fn main() {
    Text(unsafe { libc::strdup(c"notes".as_ptr()) }).pass();
}
