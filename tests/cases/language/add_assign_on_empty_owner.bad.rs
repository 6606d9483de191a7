//! `+=` calls `AddAssign` even while the operands hold nothing to drop.
#![allow(warnings)]
use std::ffi::{c_char, c_void};
use std::ops::*;
unsafe extern "C" {
    fn strdup(s: *const c_char) -> *mut c_char;
    fn free(p: *mut c_void);
    fn puts(s: *const c_char) -> i32;
}
struct O(*mut c_char);
impl O {
    fn new() -> O {
        O(unsafe { strdup(c"x".as_ptr()) })
    }
    fn raw(self) -> *mut c_char {
        let p = self.0;
        std::mem::forget(self);
        p
    }
}
impl Drop for O {
    fn drop(&mut self) {
        unsafe { free(self.0.cast()) }
    }
}

struct N(Option<O>);
impl AddAssign<*mut c_char> for N {
    fn add_assign(&mut self, r: *mut c_char) {
        self.0 = Some(O(r))
    }
}
fn main() {
    let mut a = O::new();
    let p = a.0;
    let mut n = N(None);
    n += a.raw();
    drop(n);
    unsafe {
        puts(p); //~ FAULT
    }
}
