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
impl std::ops::AddAssign for Buf {
    fn add_assign(&mut self, _: Buf) {}
}
fn plain(slot: &mut Option<Buf>) -> Option<()> {
    *slot.as_mut()? = Buf::new();
    Some(())
}
fn compound(slot: &mut Option<Buf>) -> Option<()> {
    *slot.as_mut()? += Buf::new();
    Some(())
}
fn destructuring(slot: &mut Option<Buf>) -> Option<()> {
    let other;
    (*slot.as_mut()?, other) = (Buf::new(), Buf::new());
    Some(())
}
fn in_a_loop(slot: &mut Option<Buf>) {
    for _ in 0..2 {
        *match slot { Some(buf) => buf, None => continue } = Buf::new();
    }
}
fn main() {
    for mut slot in [None, Some(Buf::new())] {
        plain(&mut slot);
        compound(&mut slot);
        destructuring(&mut slot);
        in_a_loop(&mut slot);
    }
}
