//! A clone is moved into a function, and the original keeps the entry alive.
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

fn length(text: Vol<*mut c_char>) -> usize {
    unsafe { libc::strlen(text.get()) }
}

fn main() {
    let text = owned(c"word");
    let raw = text.get();
    assert_eq!(length(text.clone()), 4);
    unsafe { libc::puts(raw) };
}
