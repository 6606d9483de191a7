//! `let r: &O = &boxed` points at the content, so `ptr::read(r)` copies no `Box`.
#![allow(warnings)]
use std::ffi::{c_char, c_void};
use std::ptr;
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

fn main() {
    let mut a = O::new();
    let p = a.0;
    let b = Box::new(a);
    let r: &O = &b;
    let o = unsafe { ptr::read(r) };
    let q = o.raw();
    drop(b);
}
