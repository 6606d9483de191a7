//! `into_iter` on a place of slice type borrows it and yields references.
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

fn main() {
    let mut a = O::new();
    let p = a.0;
    let v = vec![a];
    let s = &v[..];
    for o in s.into_iter() {}
    for o in v[..].into_iter() {}
    unsafe {
        puts(p);
    }
    for o in v[0..].into_iter() {}
}
