//! An operator calls its impl even while the operand holds nothing to drop.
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
}
impl Drop for O {
    fn drop(&mut self) {
        unsafe { free(self.0.cast()) }
    }
}

struct N(Option<O>);
impl Not for N {
    type Output = bool;
    fn not(self) -> bool {
        self.0.is_some()
    }
}
fn main() {
    let mut a = O::new();
    let p = a.0;
    if !N(None) {
        unsafe { free(p.cast()) }
    }
}
