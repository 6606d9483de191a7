//! C exchanges the values of two finalised cells.
use cvol::Vol;
use std::ffi::{CStr, c_char};

unsafe extern "C" {
    fn text_new(value: *const c_char) -> *mut c_char;
    fn text_free(text: *mut c_char);
    fn text_swap(first: *mut *mut c_char, second: *mut *mut c_char);
}

fn owned(value: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let text = Vol::new(text_new(value.as_ptr()));
        text.set_final(text_free);
        text
    }
}

fn main() {
    let (left, right) = (owned(c"left"), owned(c"right"));
    unsafe { text_swap(left.address().get(), right.address().get()) };
}
