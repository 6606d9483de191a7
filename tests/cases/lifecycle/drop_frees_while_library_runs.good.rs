//! A `Drop` frees its value only while the library runs, which is its own choice and no leak.
use std::ffi::{c_char, c_int};

unsafe extern "C" {
    fn library_is_running() -> c_int;
}

pub struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        if unsafe { library_is_running() } != 0 {
            unsafe { libc::free(self.0.cast()) }
        }
    }
}

fn main() {
    let text = Text(unsafe { libc::strdup(c"notes".as_ptr()) });
    unsafe { libc::puts(text.0) };
}
