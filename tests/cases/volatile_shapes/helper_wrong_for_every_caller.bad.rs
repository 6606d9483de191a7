//! A helper that is wrong for both of its callers gives one finding.
use cvol::Vol;
use std::ffi::{CStr, c_char};

unsafe extern "C" {
    fn text_new(value: *const c_char) -> *mut c_char;
    fn text_free(text: *mut c_char);
    fn text_copy(text: *mut *mut c_char);
    fn text_reset(text: *mut *mut c_char);
}

fn owned(value: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let text = Vol::new(text_new(value.as_ptr()));
        text.set_final(text_free);
        text
    }
}

fn renew(text: &Vol<*mut c_char>) {
    unsafe {
        text_reset(text.address().get());
        text_copy(text.address().get()); //~ overwritten-by-call
    }
}

fn main() {
    renew(&owned(c"one"));
    renew(&owned(c"two"));
}
