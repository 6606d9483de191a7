//! A variable is hidden only inside the function's block, and hides the function in turn.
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
fn after_the_block() {
    let buf = Buf::new();
    let p = buf.0;
    let finish = |buf: Buf| drop(buf);
    { fn finish() {} finish(); }
    finish(buf);
    unsafe { puts(p) }; //~ use-after-finalise
}
fn in_the_same_block() {
    let buf = Buf::new();
    let p = buf.0;
    let close = |buf: Buf| drop(buf);
    fn close(buf: Buf) { std::mem::forget(buf) }
    close(buf);
    unsafe { puts(p) }; //~ use-after-finalise
}
fn hidden() {
    let buf = Buf::new();
    let p = buf.0;
    let end = |buf: Buf| std::mem::forget(buf);
    { end(buf); fn end(_: Buf) {} }
    unsafe { puts(p) }; //~ use-after-finalise
}
fn main() { after_the_block(); in_the_same_block(); hidden() }
