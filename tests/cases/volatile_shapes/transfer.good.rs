//! A value is moved into a second finalised cell, and the first is nulled.
use cvol::Vol;
use std::ffi::{CStr, c_char};
use std::ptr;

unsafe extern "C" {
    fn text_new(value: *const c_char) -> *mut c_char;
    fn text_free(text: *mut c_char);
}

fn owned(value: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let text = Vol::new(text_new(value.as_ptr()));
        text.set_final(text_free);
        text
    }
}

fn main() {
    let from = owned(c"word");
    let to = Vol::<*mut c_char>::alloc(1);
    unsafe {
        to.set_final(text_free);
        to.assign(&from);
        from.set(ptr::null_mut());
    }
}
