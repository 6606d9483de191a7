//! A trait's method comes before an inherent one that needs more borrowing, if the trait is in scope.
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
    fn close(&self) { unsafe { free(self.0.cast()) } }
    fn reset(&mut self) { unsafe { free(self.0.cast()) } }
    fn look(&self) {}
}
trait Close: Sized { fn close(self) {} }
impl Close for Buf {}
mod traits {
    pub trait Reset { fn reset(&self); }
    impl Reset for super::Buf { fn reset(&self) {} }
    pub trait Look { fn look(self); }
    impl Look for super::Buf { fn look(self) {} }
}
use traits::Reset as _;
fn main() {
    Buf::new().close();
    Box::new(Buf::new()).close();
    let mut buf = Buf::new();
    let p = buf.0;
    buf.reset();
    buf.look();
    unsafe { puts(p) };
}
