//! A `break` out of a labelled block skips the free that an assignment relies on.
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

fn verbose() -> bool {
    std::env::args().count() == 1
}

fn main() {
    let text = owned(c"old");
    'swap: {
        if verbose() {
            break 'swap;
        }
        unsafe { text_free(text.get()) };
    }
    unsafe { text.set(text_new(c"new".as_ptr())) }; //~ overwritten-by-assignment
}
