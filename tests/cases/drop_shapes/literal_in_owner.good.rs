//! A default value puts a copy of a literal in the field that `Drop` frees.
use std::ffi::c_char;

struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

impl Default for Text {
    fn default() -> Self {
        Text(unsafe { libc::strdup(b"untitled\0".as_ptr() as *const c_char) })
    }
}

fn main() {
    let _title = Text::default();
}
