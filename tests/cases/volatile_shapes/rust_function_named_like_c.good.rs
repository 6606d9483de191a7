//! The package's own `strsep` and `free` are not the C library's.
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

unsafe fn strsep(text: *mut *mut c_char, separator: *const c_char) -> *mut c_char {
    unsafe { libc::strstr(*text, separator) }
}

fn free(text: *mut c_char) -> bool {
    text.is_null()
}

fn main() {
    let text = owned(c"a,b");
    let comma = unsafe { strsep(text.address().get(), c",".as_ptr()) };
    assert!(!free(text.get()) && !comma.is_null());
}
