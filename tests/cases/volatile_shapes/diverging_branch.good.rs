//! The branch that frees by hand aborts before the finaliser can run.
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
    let text = owned(c"word");
    if !verbose() {
        unsafe { text_free(text.get()) };
        std::process::abort();
    }
    unsafe { libc::puts(text.get()) };
}
