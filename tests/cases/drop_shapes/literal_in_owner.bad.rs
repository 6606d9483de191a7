//! A default value puts a literal in the field that `Drop` frees.
use std::ffi::c_char;

struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

impl Default for Text {
    fn default() -> Self {
        Text(b"untitled\0".as_ptr() as *mut c_char) //~ finalises-unowned
    }
}

fn main() {
    let _title = Text::default();
}
