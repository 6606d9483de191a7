//! C writes a cell whose finaliser is a closure.
use cvol::Vol;
use std::ffi::{c_char, c_int};

unsafe extern "C" {
    fn asprintf(out: *mut *mut c_char, format: *const c_char, ...) -> c_int;
}

fn main() {
    unsafe {
        let text = Vol::new(libc::strdup(c"one".as_ptr()));
        text.set_final_with(|text| libc::free(text.cast()));
        asprintf(text.address().get(), c"two".as_ptr()); //~ overwritten-by-call
    }
}
