//! `rest @ ..` behind a reference stands for the elements themselves.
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
    let mut all = [Buf::new(), Buf::new(), Buf::new()];
    let p = all[2].0;
    let [_, rest @ ..] = &mut all;
    rest[0] = Buf::new();
    unsafe { puts(p) };
    rest[1] = Buf::new();
    unsafe { puts(p) }; //~ use-after-finalise
}
