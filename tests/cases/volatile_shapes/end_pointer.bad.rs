//! `strtol` stores its end pointer in the finalised cell.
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
    let text = owned(c"12 apples");
    let count = unsafe { libc::strtol(text.get(), text.address().get(), 10) }; //~ overwritten-by-call
    assert_eq!(count, 12);
}
