//! The empty element of a tuple is overwritten.
use cvol::Vol;
use std::ffi::{CStr, c_char};

unsafe extern "C" {
    fn text_new(value: *const c_char) -> *mut c_char;
    fn text_free(text: *mut c_char);
    fn text_derive(from: *mut *mut c_char, to: *mut *mut c_char);
}

fn owned(value: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let text = Vol::new(text_new(value.as_ptr()));
        text.set_final(text_free);
        text
    }
}

fn pair() -> (Vol<*mut c_char>, Vol<*mut c_char>) {
    let empty = Vol::<*mut c_char>::alloc(1);
    unsafe { empty.set_final(text_free) };
    (owned(c"full"), empty)
}

fn main() {
    let (left, right) = pair();
    unsafe { text_derive(left.address().get(), right.address().get()) };
}
