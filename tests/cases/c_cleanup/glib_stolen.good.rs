//! `g_steal_pointer` leaves nothing for `g_autofree` to free.
use std::ffi::c_char;

unsafe extern "C" {
    fn steal_back(text: *mut c_char) -> usize;
}

pub struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

impl Text {
    pub fn pass(&mut self) {
        unsafe { steal_back(self.0) };
    }
}

fn main() {
    Text(unsafe { libc::strdup(c"notes".as_ptr()) }).pass();
}
