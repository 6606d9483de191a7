//! A jump in the left side of an assignment drops the value of the right side.
#![allow(warnings)]
use std::ffi::*;
unsafe extern "C" {
    fn strdup(s: *const c_char) -> *mut c_char;
    fn puts(s: *const c_char) -> c_int;
    fn free(p: *mut c_void);
}
struct Buf { p: *mut c_char }
impl Buf {
    fn new() -> Buf {
        let buf = Buf { p: unsafe { strdup(c"x".as_ptr()) } };
        unsafe { puts(buf.p) };
        buf
    }
}
impl Drop for Buf {
    fn drop(&mut self) { unsafe { free(self.p.cast()) } }
}
fn put(slot: &mut Option<Buf>, buf: Buf) -> Option<()> {
    *slot.as_mut()? = buf;
    Some(())
}
fn main() {
    let buf = Buf::new();
    let p = buf.p;
    put(&mut None, buf);
    unsafe { puts(p) }; //~ use-after-finalise
}
