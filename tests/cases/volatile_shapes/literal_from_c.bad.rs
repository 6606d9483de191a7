//! The C body returns a string literal.
use cvol::Vol;
use std::ffi::c_char;

unsafe extern "C" {
    fn text_free(text: *mut c_char);
    fn text_version() -> *mut c_char;
}

fn main() {
    unsafe {
        let version = Vol::new(text_version());
        version.set_final(text_free); //~ finalises-unowned
    }
}
