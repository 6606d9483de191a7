//! The call gets the inner variable, which shadows the finalised one.
use cvol::Vol;
use std::ffi::{CStr, c_char};

unsafe extern "C" {
    fn text_new(value: *const c_char) -> *mut c_char;
    fn text_free(text: *mut c_char);
    fn text_fill(out: *mut *mut c_char);
}

fn owned(value: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let text = Vol::new(text_new(value.as_ptr()));
        text.set_final(text_free);
        text
    }
}

fn main() {
    let text = owned(c"outer");
    {
        let text = Vol::<*mut c_char>::alloc(1);
        unsafe { text.set_final(text_free) };
        unsafe { text_fill(text.address().get()) };
    }
    unsafe { libc::puts(text.get()) };
}
