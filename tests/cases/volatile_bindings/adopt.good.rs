//! C writes a copy of an adopted pointer.
use cvol::Vol;
use std::ffi::{c_char, c_int};

unsafe extern "C" {
    fn asprintf(out: *mut *mut c_char, format: *const c_char, ...) -> c_int;
}

fn main() {
    unsafe {
        let Some(text) = Vol::adopt(libc::strdup(c"one".as_ptr()), libc::free) else { return };
        let text = text.copy();
        asprintf(text.address().get(), c"two".as_ptr());
        text.set_final(libc::free);
    }
}
