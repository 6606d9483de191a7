//! Assigning to the variable drops the only handle on the value.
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
    let mut text = owned(c"first");
    let raw = text.get();
    text = owned(c"second");
    unsafe { libc::puts(raw) }; //~ use-after-finalise
    unsafe { libc::puts(text.get()) };
}
