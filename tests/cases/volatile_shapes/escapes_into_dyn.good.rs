//! The old value goes to a function that the lint cannot resolve, which frees it.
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
    let sinks: Vec<Box<dyn Fn(*mut c_char)>> = vec![Box::new(|old| unsafe { text_free(old) })];
    let text = owned(c"old");
    sinks[0](text.get());
    unsafe { text.set(text_new(c"new".as_ptr())) };
}
