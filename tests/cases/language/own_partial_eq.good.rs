//! `!=` on references calls the `PartialEq` of what they refer to.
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
    fn show(&self) {
        unsafe {
            puts(self.0);
        }
    }
}
impl Drop for O {
    fn drop(&mut self) {
        unsafe { free(self.0.cast()) }
    }
}

struct N(O);
impl PartialEq for N {
    fn eq(&self, o: &N) -> bool {
        self.0.show();
        true
    }
}
fn main() {
    let mut a = O::new();
    let p = a.0;
    let n = N(a);
    let m = N(O::new());
    let r = &n;
    let s = &m;
    if r != s {
        unsafe { free(p.cast()) }
    }
}
