//! A finaliser is set on a copy of the end of a block.
use cvol::Vol;
use std::ffi::{CStr, c_char};

unsafe extern "C" {
    fn text_new(value: *const c_char) -> *mut c_char;
    fn text_free(text: *mut c_char);
    fn text_tail(text: *mut c_char) -> *mut c_char;
}

fn owned(value: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let text = Vol::new(text_new(value.as_ptr()));
        text.set_final(text_free);
        text
    }
}

fn main() {
    let text = owned(c"-flag");
    unsafe {
        let name = Vol::new(text_new(text_tail(text.get())));
        name.set_final(text_free);
    }
}
