//! A temporary volatile dies at the end of the `let` that reads it.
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
    let raw = owned(c"brief").get(); //~ use-after-finalise
    unsafe { libc::puts(raw) }; //~| use-after-finalise
}
