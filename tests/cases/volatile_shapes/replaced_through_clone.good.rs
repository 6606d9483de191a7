//! The first finaliser is cleared before a clone sets another.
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

fn main() {
    unsafe {
        let text = Vol::new(text_new(c"word".as_ptr()));
        text.set_final(announce);
        let same = text.clone();
        text.clear_final();
        same.set_final(text_free);
    }
}
