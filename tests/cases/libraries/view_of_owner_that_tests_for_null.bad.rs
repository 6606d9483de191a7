//! The owner's `Drop` tests for null first. A view still outlives it.
use std::ffi::c_char;

pub struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        if !self.0.is_null() {
            unsafe { libc::free(self.0.cast()) }
        }
    }
}

pub struct View {
    text: *mut c_char,
}

impl View {
    pub fn length(&self) -> usize {
        unsafe { libc::strlen(self.text) }
    }
}

impl Text {
    pub fn view(&self) -> View {
        View { text: self.0 } //~ outlives-owner
    }
}

fn main() {
    let view = Text(unsafe { libc::strdup(c"report".as_ptr()) }).view(); //~ use-after-finalise
    println!("{}", view.length());
}
