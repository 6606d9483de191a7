//! `into` calls the `From` of the type that the text asks for, among several.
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
struct Size(usize);
impl From<Buf> for Size { fn from(_: Buf) -> Size { Size(1) } }
struct Kept(Buf);
impl From<Buf> for Kept { fn from(buf: Buf) -> Kept { Kept(buf) } }
fn measure(buf: impl Into<Size>) -> usize { let size = buf.into(); size.0 }
fn bounded() {
    let buf = Buf::new();
    let p = buf.0;
    measure(buf);
    unsafe { puts(p) }; //~ use-after-finalise
}
fn boxed() {
    let buf = Buf::new();
    let p = buf.0;
    let kept: Box<Buf> = buf.into();
    drop(kept);
    unsafe { puts(p) }; //~ use-after-finalise
}
fn main() { bounded(); boxed() }
