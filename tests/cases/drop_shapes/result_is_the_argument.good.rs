//! `realpath` allocates its result when the buffer is null.
use std::ffi::c_char;
use std::ptr;

struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

fn main() {
    let path = Text(unsafe { libc::realpath(c"/".as_ptr(), ptr::null_mut()) });
    assert!(!path.0.is_null());
}
