//! `let ... else` returns before a reallocated copy is written back.
use cvol::Vol;
use std::ffi::{CStr, c_char};

unsafe extern "C" {
    fn text_new(value: *const c_char) -> *mut c_char;
    fn text_free(text: *mut c_char);
    fn text_append(text: *mut *mut c_char, more: *const c_char);
}

fn owned(value: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let text = Vol::new(text_new(value.as_ptr()));
        text.set_final(text_free);
        text
    }
}

fn extend(text: &Vol<*mut c_char>, limit: Option<usize>) -> bool {
    let mut raw = text.get();
    unsafe { text_append(&mut raw, c" and more".as_ptr()) }; //~ stale-after-call
    let Some(limit) = limit else {
        return false;
    };
    unsafe { text.set(raw) };
    unsafe { libc::strlen(raw) <= limit }
}

fn main() {
    let text = owned(c"some");
    assert!(!extend(&text, None));
}
