//! The C body advances a copy that has no finaliser.
use cvol::Vol;
use std::ffi::{CStr, c_char};

unsafe extern "C" {
    fn text_new(value: *const c_char) -> *mut c_char;
    fn text_free(text: *mut c_char);
    fn text_trim(text: *mut *mut c_char);
}

fn owned(value: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let text = Vol::new(text_new(value.as_ptr()));
        text.set_final(text_free);
        text
    }
}

fn main() {
    let text = owned(c"  word");
    let cursor = text.copy();
    unsafe { text_trim(cursor.address().get()) };
    unsafe { libc::puts(cursor.get()) };
}
