//! The name of an overwriting function links to a symbol that only reads.
use cvol::Vol;
use std::ffi::{CStr, c_char};

unsafe extern "C" {
    fn text_new(value: *const c_char) -> *mut c_char;
    fn text_free(text: *mut c_char);
}

unsafe extern "C" {
    #[link_name = "text_length"]
    fn text_copy(text: *mut *mut c_char) -> usize;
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
    unsafe { text_copy(text.address().get()) };
}
