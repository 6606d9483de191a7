//! The project's C source defines its own `strsep`, which moves nothing.
use std::ffi::c_char;

unsafe extern "C" {
    fn strsep(text: *mut *mut c_char, separators: *const c_char) -> *mut c_char;
}

struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

fn main() {
    let mut text = Text(unsafe { libc::strdup(c"a,b".as_ptr()) });
    assert!(!unsafe { strsep(&mut text.0, c",".as_ptr()) }.is_null());
}
