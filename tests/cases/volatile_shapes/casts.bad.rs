//! The address goes through an integer and a `void` pointer on its way to C.
use cvol::Vol;
use std::ffi::{CStr, c_char, c_void};

unsafe extern "C" {
    fn text_new(value: *const c_char) -> *mut c_char;
    fn text_free(text: *mut c_char);
    fn text_copy(text: *mut *mut c_char);
}

fn owned(value: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let text = Vol::new(text_new(value.as_ptr()));
        text.set_final(text_free);
        text
    }
}

fn main() {
    let text = owned(c"word");
    let bits = text.address().get() as usize;
    let opaque = bits as *mut c_void;
    unsafe { text_copy(opaque.cast()) }; //~ overwritten-by-call
}
