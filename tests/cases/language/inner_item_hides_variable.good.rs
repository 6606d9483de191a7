//! A block's function hides a variable from outside the block, even above its declaration.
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
fn parameter(finish: impl Fn(*mut c_char)) {
    let buf = Buf::new();
    finish(buf.0);
    fn finish(_: *mut c_char) {}
}
fn main() {
    let buf = Buf::new();
    let finish = |p: *mut c_char| unsafe { free(p.cast()) };
    { finish(buf.0); #[inline] fn finish(_: *mut c_char) {} }
    'labelled: { if false {} fn finish(_: *mut c_char) {} (|| finish(buf.0))(); }
    let strlen = finish;
    unsafe { unsafe extern "C" { fn strlen(text: *const c_char) -> usize; } strlen(buf.0); }
    parameter(finish);
}
