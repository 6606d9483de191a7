//! `checked_add` can give `None`.
#![allow(warnings)]
use std::ffi::{c_char, c_int, c_void};
unsafe extern "C" {
    fn strdup(text: *const c_char) -> *mut c_char;
    fn puts(text: *const c_char) -> c_int;
    fn free(block: *mut c_void);
}
struct Buf(*mut c_char);
impl Buf {
    fn new() -> Buf { Buf(unsafe { strdup(c"x".as_ptr()) }) }
}
impl Drop for Buf {
    fn drop(&mut self) { unsafe { free(self.0.cast()) } }
}
fn main() {
    let mut buf = Some(Buf::new());
    let p = buf.as_ref().unwrap().0;
    unsafe { puts(p) };
    if std::env::args().count().checked_add(usize::MAX).is_none() {
        buf = None;
    }
}
