//! An extension trait refills a volatile only when it is null.
use cvol::Vol;
use std::ffi::{CStr, c_char};

unsafe extern "C" {
    fn text_new(value: *const c_char) -> *mut c_char;
    fn text_free(text: *mut c_char);
    fn text_fill(out: *mut *mut c_char);
}

trait Refill {
    fn refill(&self);
}

impl Refill for Vol<*mut c_char> {
    fn refill(&self) {
        if self.get().is_null() {
            unsafe { text_fill(self.address().get()) }
        }
    }
}

fn owned(value: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let text = Vol::new(text_new(value.as_ptr()));
        text.set_final(text_free);
        text
    }
}

fn main() {
    owned(c"word").refill();
}
