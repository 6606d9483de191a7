//! A helper is right for an empty cell and wrong for a live one, so the fault is at the second call.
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

fn fill(text: &Vol<*mut c_char>) {
    unsafe { text_fill(text.address().get()) }
}

fn main() {
    let empty = Vol::<*mut c_char>::alloc(1);
    unsafe { empty.set_final(text_free) };
    fill(&empty);
    let live = owned(c"word");
    fill(&live); //~ overwritten-by-call
}
