//! A trait's method counts on the side of a `cfg` that has it, and for a generic type.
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
struct Tagged<T>(Buf, T);
impl Buf {
    fn close(&self) {}
}
impl<T> Tagged<T> {
    fn close(&self) {}
    fn shut(&self) {}
}
trait Close: Sized { fn close(self) {} }
trait Shut: Sized { fn shut(self) { std::mem::forget(self) } }
#[cfg(unix)]
impl Close for Buf {}
impl<T> Close for Tagged<T> {}
impl Shut for Tagged<u8> {}
fn on_its_side() {
    let buf = Buf::new();
    let p = buf.0;
    buf.close();
    unsafe { puts(p) }; //~ use-after-finalise
}
fn for_all_arguments() {
    let tagged = Tagged(Buf::new(), 'c');
    let p = tagged.0.0;
    tagged.close();
    unsafe { puts(p) }; //~ use-after-finalise
}
fn with_either_method() {
    let buf = Buf::new();
    let p = buf.0;
    Tagged(Buf::new(), 'c').shut();
    drop(buf);
    unsafe { puts(p) }; //~ use-after-finalise
}
fn main() { on_its_side(); for_all_arguments(); with_either_method() }
