//! `clone` on `&&T` gives a `&T`.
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
impl Clone for O {
    fn clone(&self) -> O {
        O(unsafe { strdup(self.0) })
    }
}

fn main() {
    let mut a = O::new();
    let p = a.0;
    let r = &a;
    let c = (&r).clone();
    let q = c.0;
    drop(c);
    unsafe {
        puts(q);
    }
}
