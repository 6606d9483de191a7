//! One arm of a `match` refills the cell without clearing it.
use cvol::Vol;
use std::ffi::{CStr, c_char};

unsafe extern "C" {
    fn text_new(value: *const c_char) -> *mut c_char;
    fn text_free(text: *mut c_char);
    fn text_fill(out: *mut *mut c_char);
    fn text_clear(text: *mut *mut c_char);
}

enum Step {
    Keep,
    Clear,
    Refill,
}

fn owned(value: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let text = Vol::new(text_new(value.as_ptr()));
        text.set_final(text_free);
        text
    }
}

fn apply(step: Step, text: &Vol<*mut c_char>) {
    let at = text.address();
    match step {
        Step::Keep => {}
        Step::Clear => unsafe { text_clear(at.get()) },
        Step::Refill => unsafe { text_fill(at.get()) }, //~| overwritten-by-call
    }
}

fn main() {
    let text = owned(c"first");
    apply(Step::Keep, &text);
    apply(Step::Refill, &text); //~ overwritten-by-call
    apply(Step::Clear, &text);
}
