//! A loop over `&array` moves nothing out of it.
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
    let all = [Buf::new(), Buf::new()];
    let p = all[1].0;
    for _each in &all {}
    unsafe { puts(p) };
    drop(all);
    unsafe { puts(p) }; //~ use-after-finalise
}
