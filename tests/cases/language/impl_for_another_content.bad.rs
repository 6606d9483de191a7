//! An impl for `Box<Other>` is not one for every `Box`.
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
struct Other;
trait End { fn end(self); }
impl End for Box<Other> { fn end(self) {} }
impl Buf { fn end(&self) {} }
fn main() {
    let buf = Box::new(Buf::new());
    let p = buf.0;
    buf.end();
    unsafe { puts(p) };
    drop(buf);
    unsafe { puts(p) }; //~ use-after-finalise
}
