//! `strtol` stores its end pointer in a cell that has no finaliser.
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
    let end = Vol::<*mut c_char>::alloc(1);
    let count = unsafe { libc::strtol(text.get(), end.address().get(), 10) };
    assert_eq!(count, 12);
}
