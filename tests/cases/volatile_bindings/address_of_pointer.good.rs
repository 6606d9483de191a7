//! A pointer is freed before C writes it through a finalised address.
use cvol::Vol;
use std::ffi::{c_char, c_int};

unsafe extern "C" {
    fn asprintf(out: *mut *mut c_char, format: *const c_char, ...) -> c_int;
}

fn main() {
    unsafe {
        let text = Vol::new(libc::strdup(c"one".as_ptr())).address();
        text.set_final_with(|cell| libc::free((*cell).cast()));
        libc::free((*text.get()).cast());
        asprintf(text.get(), c"two".as_ptr());
    }
}
