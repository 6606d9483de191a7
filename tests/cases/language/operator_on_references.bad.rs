//! `&a + &b` calls the impl for references, and its result is a temporary.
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
impl std::ops::Add for &Buf {
    type Output = Buf;
    fn add(self, _: &Buf) -> Buf { Buf::new() }
}
fn main() {
    let (a, b) = (Buf::new(), Buf::new());
    let sum = &a + &b;
    let p = sum.0;
    unsafe { puts(p) };
    let p = (&a + &b).0; //~ use-after-finalise
    unsafe { puts(p) }; //~| use-after-finalise
}
