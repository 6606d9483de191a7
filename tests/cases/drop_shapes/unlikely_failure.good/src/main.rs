//! C nulls the cell whenever it has freed the text, behind a hint for the compiler.
use std::ffi::c_char;

unsafe extern "C" {
    fn text_trim(text: *mut *mut c_char, is_bad: i32);
}

struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

fn main() {
    let mut text = Text(unsafe { libc::strdup(c"text".as_ptr()) });
    unsafe { text_trim(&mut text.0, std::env::args().count() as i32) };
}
