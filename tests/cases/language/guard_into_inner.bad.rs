//! `ScopeGuard::into_inner` drops the closure, with what it has captured.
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
    let buf = Buf::new();
    let p = buf.0;
    let guard = scopeguard::guard(1, move |_| drop(buf));
    unsafe { puts(p) };
    scopeguard::ScopeGuard::into_inner(guard);
    unsafe { puts(p) }; //~ use-after-finalise
}
