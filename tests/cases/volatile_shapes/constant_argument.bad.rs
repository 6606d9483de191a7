//! A constant argument selects the branch of the C body that overwrites.
use cvol::Vol;
use std::ffi::{CStr, c_char, c_int};

unsafe extern "C" {
    fn text_new(value: *const c_char) -> *mut c_char;
    fn text_free(text: *mut c_char);
    fn text_load(text: *mut *mut c_char, append: c_int);
}

const REPLACE: c_int = 0;

fn owned(value: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let text = Vol::new(text_new(value.as_ptr()));
        text.set_final(text_free);
        text
    }
}

fn main() {
    let text = owned(c"word");
    unsafe { text_load(text.address().get(), REPLACE) }; //~ overwritten-by-call
}
