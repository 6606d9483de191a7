//! `==` runs a hand-written `PartialEq::eq`.
#![allow(warnings)]
use std::ffi::{c_char, c_void};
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

struct N(*mut c_char);
impl PartialEq for N {
    fn eq(&self, o: &N) -> bool {
        unsafe { puts(self.0) };
        true
    }
}
fn main() {
    let mut a = O::new();
    let p = a.0;
    let n = N(p);
    drop(a);
    n == n; //~ FAULT
}
