//! `realpath` returns the caller's buffer, which then gets an owner.
use std::ffi::c_char;

struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

fn main() {
    let mut buffer = [0 as c_char; 4096];
    let path = Text(unsafe { libc::realpath(c"/".as_ptr(), buffer.as_mut_ptr()) }); //~ finalises-unowned
    assert!(!path.0.is_null());
}
