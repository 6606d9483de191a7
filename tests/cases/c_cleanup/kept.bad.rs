//! C frees its argument through the `cleanup` attribute, and so does `Drop`.
use std::ffi::c_char;

unsafe extern "C" {
    fn eat(text: *mut c_char) -> usize;
}

pub struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

impl Text {
    pub fn pass(&mut self) {
        unsafe { eat(self.0) }; //~ double-finalise
    }
}

fn main() {
    Text(unsafe { libc::strdup(c"notes".as_ptr()) }).pass();
}
