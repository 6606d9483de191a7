//! The two registrations are on branches that exclude each other.
use cvol::Vol;
use std::ffi::c_char;

unsafe extern "C" {
    fn text_new(value: *const c_char) -> *mut c_char;
    fn text_free(text: *mut c_char);
}

unsafe extern "C" fn announce(text: *mut c_char) {
    unsafe {
        libc::puts(text);
        text_free(text);
    }
}

fn verbose() -> bool {
    std::env::args().count() == 1
}

fn traced(text: &Vol<*mut c_char>) {
    unsafe { text.set_final(announce) }
}

fn main() {
    let text = Vol::new(unsafe { text_new(c"word".as_ptr()) });
    match verbose() {
        true => traced(&text),
        false => unsafe { text.set_final(text_free) },
    }
}
