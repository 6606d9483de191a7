//! An empty variable is not named after a branch, and is dropped with what it gets by another way.
#![allow(warnings)]
use std::ffi::*;
unsafe extern "C" {
    fn strdup(s: *const c_char) -> *mut c_char;
    fn puts(s: *const c_char) -> c_int;
    fn free(p: *mut c_void);
}
struct Buf { p: *mut c_char }
impl Buf {
    fn new() -> Buf { Buf { p: unsafe { strdup(c"x".as_ptr()) } } }
}
impl Drop for Buf {
    fn drop(&mut self) { unsafe { free(self.p.cast()) } }
}
fn main() {
    let p;
    {
        let mut slot = None;
        let borrowed = &mut slot;
        if std::env::args().count() == 1 { println!("alone") }
        let buf = Buf::new();
        p = buf.p;
        *borrowed = Some(buf);
    }
    unsafe { puts(p) }; //~ use-after-finalise
}
