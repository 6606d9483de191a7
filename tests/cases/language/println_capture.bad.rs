#![allow(warnings)]
use std::ffi::*;
unsafe extern "C" {
    fn strdup(s: *const c_char) -> *mut c_char;
    fn puts(s: *const c_char) -> c_int;
    fn free(p: *mut c_void);
}
struct Buf { p: *mut c_char }
impl Buf {
    fn new() -> Buf { Buf { p: unsafe { strdup(b"x\0".as_ptr().cast()) } } }
}
impl Drop for Buf {
    fn drop(&mut self) { unsafe { free(self.p.cast()) } }
}
fn main() {
    let a = Buf::new();
    let s = unsafe { CStr::from_ptr(a.p) }.to_str().unwrap();
    drop(a);
    println!("{s}"); //~ FAULT
}
