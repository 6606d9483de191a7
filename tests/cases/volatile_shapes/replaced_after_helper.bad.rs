//! The caller does not know that a helper has set a finaliser.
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

fn traced(text: &Vol<*mut c_char>) {
    unsafe { text.set_final(announce) }
}

fn main() {
    let text = Vol::new(unsafe { text_new(c"word".as_ptr()) });
    traced(&text);
    unsafe { text.set_final(text_free) }; //~ repeated-finaliser
}
