//! The contract gives the cell by its name.
use std::ffi::c_char;

unsafe extern "C" {
    fn text_load(id: i32, text: *mut *mut c_char);
}

struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

fn main() {
    unsafe {
        let mut text = Text(libc::strdup(c"text".as_ptr()));
        text_load(1, &mut text.0); //~ overwritten-by-call
    }
}
