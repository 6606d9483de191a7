//! A full cell keeps its value.
use std::ffi::c_char;

unsafe extern "C" {
    fn text_ensure(cell: *mut *mut c_char) -> *mut c_char;
}

struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

fn main() {
    unsafe {
        let mut text = Text(std::ptr::null_mut());
        text_ensure(&mut text.0);
        text.0 = text_ensure(&mut text.0);
    }
}
