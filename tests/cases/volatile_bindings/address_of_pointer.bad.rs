//! C writes a pointer, whose address is in a volatile with a closure that frees it.
use cvol::Vol;
use std::ffi::{c_char, c_int};

unsafe extern "C" {
    fn asprintf(out: *mut *mut c_char, format: *const c_char, ...) -> c_int;
}

fn main() {
    unsafe {
        let text = Vol::new(libc::strdup(c"one".as_ptr())).address();
        text.set_final_with(|cell| libc::free((*cell).cast()));
        asprintf(text.get(), c"two".as_ptr()); //~ overwritten-by-call
    }
}
