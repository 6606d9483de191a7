//! A trait's method that takes `self` consumes the owner, although an inherent one would borrow it.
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
impl Buf {
    fn close(&self) {}
    fn into_iter(&self) {}
}
trait Close { fn close(self); }
impl Close for Buf { fn close(self) {} }
impl IntoIterator for Buf {
    type Item = u8;
    type IntoIter = std::option::IntoIter<u8>;
    fn into_iter(self) -> Self::IntoIter { None.into_iter() }
}
fn of_own_trait() {
    let buf = Buf::new();
    let p = buf.0;
    (&buf).close();
    unsafe { puts(p) };
    buf.close();
    unsafe { puts(p) }; //~ use-after-finalise
}
fn of_the_prelude() {
    let buf = Buf::new();
    let p = buf.0;
    buf.into_iter();
    unsafe { puts(p) }; //~ use-after-finalise
}
fn main() { of_own_trait(); of_the_prelude() }
