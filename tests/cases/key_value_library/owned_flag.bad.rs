//! A view copies the ownership flag.
use std::ffi::c_char;
pub struct Text {
    p: *mut c_char,
    own: bool,
}
impl Drop for Text {
    fn drop(&mut self) {
        if self.own {
            unsafe { libc::free(self.p.cast()) }
        }
    }
}
impl Text {
    pub fn new() -> Self {
        Text { p: unsafe { libc::strdup(c"a".as_ptr()) }, own: true }
    }
    pub fn view(&self) -> Text {
        Text { p: self.p, own: self.own } //~ double-finalise
    }
}
fn main() {
    let a = Text::new();
    a.view();
}
