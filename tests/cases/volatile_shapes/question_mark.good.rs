//! The finaliser is cleared before `?` can return.
use cvol::Vol;
use std::ffi::{CStr, c_char};

unsafe extern "C" {
    fn text_new(value: *const c_char) -> *mut c_char;
    fn text_free(text: *mut c_char);
    fn text_send(text: *mut c_char);
}

fn owned(value: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let text = Vol::new(text_new(value.as_ptr()));
        text.set_final(text_free);
        text
    }
}

fn send(count: &str) -> Result<u8, std::num::ParseIntError> {
    let text = owned(c"message");
    unsafe { text_send(text.get()) };
    text.clear_final();
    let count = count.parse()?;
    Ok(count)
}

fn main() {
    assert!(send("many").is_err());
}
