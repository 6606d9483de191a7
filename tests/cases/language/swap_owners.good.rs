//! `mem::swap` leaves each owner in the other's variable.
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
    let (mut a, mut b) = (Buf::new(), Buf::new());
    let p = b.0;
    std::mem::swap(&mut a, &mut b);
    drop(b);
    unsafe { puts(p) };
    drop(a);
}
