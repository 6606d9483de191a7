//! A volatile travels through `Result` and `Option` to a call that frees the old value.
use cvol::Vol;
use std::ffi::{CStr, c_char};

unsafe extern "C" {
    fn text_new(value: *const c_char) -> *mut c_char;
    fn text_free(text: *mut c_char);
    fn text_reset(text: *mut *mut c_char);
}

fn owned(value: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let text = Vol::new(text_new(value.as_ptr()));
        text.set_final(text_free);
        text
    }
}

fn load(name: &CStr) -> Result<Vol<*mut c_char>, &'static str> {
    if name.is_empty() { Err("no name") } else { Ok(owned(name)) }
}

fn main() {
    let found = load(c"notes").ok();
    if let Some(at) = found.as_ref().map(Vol::address) {
        unsafe { text_reset(at.get()) };
    }
}
