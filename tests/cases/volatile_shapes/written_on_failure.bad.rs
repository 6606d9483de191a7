//! C writes an error on failure, and the second check runs only after a failure.
use cvol::Vol;
use std::ffi::{c_char, c_int};

unsafe extern "C" {
    fn text_free(text: *mut c_char);
    fn text_check(text: *const c_char, error: *mut *mut c_char) -> c_int;
}

fn main() {
    let error = Vol::<*mut c_char>::alloc(1);
    unsafe {
        error.set_final(text_free);
        let first = text_check(c"".as_ptr(), error.address().get()) != 0;
        let valid = first || text_check(c"".as_ptr(), error.address().get()) != 0; //~ overwritten-by-call
        assert!(!valid);
    }
}
