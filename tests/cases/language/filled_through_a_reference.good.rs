//! An empty variable is not named after a branch, and is dropped with what it gets by another way.
#![allow(warnings)]
use std::cell::RefCell;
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
pub fn by_reference(wanted: bool) {
    let mut slot = None;
    let borrowed = &mut slot;
    *borrowed = if wanted { Some(Buf::new()) } else { None };
    if let Some(buf) = borrowed { unsafe { puts(buf.p) }; }
}
pub fn by_closure(wanted: bool) {
    let mut slot = None;
    let mut fill = || {
        let buf = Buf::new();
        unsafe { puts(buf.p) };
        slot = Some(buf);
    };
    if wanted { println!("wanted") }
    fill();
}
pub fn by_shared_reference(wanted: bool) {
    let slot = RefCell::new(None);
    let borrowed = &slot;
    if wanted { println!("wanted") }
    let buf = Buf::new();
    unsafe { puts(buf.p) };
    *borrowed.borrow_mut() = Some(buf);
}
fn main() {
    let wanted = std::env::args().count() == 1;
    by_reference(wanted);
    by_closure(wanted);
    by_shared_reference(wanted);
}
