//! The cure is repeated in a loop, each copy replacing the one before.
use cvol::Vol;
use std::ffi::{CStr, c_char};

unsafe extern "C" {
    fn text_new(value: *const c_char) -> *mut c_char;
    fn text_free(text: *mut c_char);
    fn text_copy(text: *mut *mut c_char);
}

fn owned(value: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let text = Vol::new(text_new(value.as_ptr()));
        text.set_final(text_free);
        text
    }
}

fn main() {
    let mut text = owned(c"word");
    for _ in 0..3 {
        let next = text.copy();
        unsafe {
            text_copy(next.address().get());
            next.set_final(text_free);
        }
        text = next;
    }
}
