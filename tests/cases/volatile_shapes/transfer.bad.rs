//! A value is copied into a second finalised cell and stays in the first.
use cvol::Vol;
use std::ffi::{CStr, c_char};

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
        to.assign(&from); //~ double-finalise
    }
}
