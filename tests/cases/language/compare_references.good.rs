//! References compare by what they refer to, not by address.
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

#[derive(PartialEq)]
enum K {
    Own,
    Lent,
}
fn f(k: &K, p: *mut c_char) {
    if k != &K::Lent {
        unsafe { free(p.cast()) }
    }
}
fn main() {
    let mut a = O::new();
    let p = a.0;
    f(&K::Lent, p);
}
