//! A bit of the flags says whether the value is owned.
use std::ffi::c_char;
use std::ptr::null_mut;
const OWNED: u32 = 1;
pub struct Val {
    p: *mut c_char,
    flags: u32,
}
impl Drop for Val {
    fn drop(&mut self) {
        if self.flags & OWNED != 0 {
            unsafe { libc::free(self.p.cast()) }
        }
    }
}
impl Val {
    pub fn new() -> Self {
        Val { p: null_mut(), flags: 2 }
    }
    pub fn own(&mut self) {
        if self.flags & OWNED == 0 {
            self.p = unsafe { libc::strdup(c"a".as_ptr()) };
            self.flags |= OWNED;
        }
    }
    pub fn reset(&mut self) {
        if self.flags & OWNED != 0 {
            unsafe { libc::free(self.p.cast()) }
        }
        self.flags &= !OWNED;
        self.p = c"".as_ptr().cast_mut();
    }
}
fn main() {
    let mut v = Val::new();
    v.own();
    v.reset();
}
