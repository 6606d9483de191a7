//! The result is the value in the cell, which has an owner.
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
        let _again = Text(text_ensure(&mut text.0)); //~ double-finalise
    }
}
