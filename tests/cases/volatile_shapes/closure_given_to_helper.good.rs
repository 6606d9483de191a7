//! A generic helper hands the cell's address to a closure that only reads it.
use cvol::Vol;
use std::ffi::{CStr, c_char};

unsafe extern "C" {
    fn text_new(value: *const c_char) -> *mut c_char;
    fn text_free(text: *mut c_char);
    fn text_length(text: *mut *mut c_char) -> usize;
}

fn owned(value: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let text = Vol::new(text_new(value.as_ptr()));
        text.set_final(text_free);
        text
    }
}

fn with_address<R>(text: &Vol<*mut c_char>, action: impl FnOnce(*mut *mut c_char) -> R) -> R {
    action(text.address().get())
}

fn main() {
    let text = owned(c"word");
    with_address(&text, |at| unsafe { text_length(at) });
}
