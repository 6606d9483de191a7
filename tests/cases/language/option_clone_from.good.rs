//! `Option::clone_from` forwards to the `clone_from` of its content.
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

struct N(O);
impl Clone for N {
    fn clone(&self) -> N {
        N(self.0.clone())
    }
    fn clone_from(&mut self, o: &N) {}
}
fn main() {
    let mut a = O::new();
    let p = a.0;
    let mut n = Some(N(a));
    n.clone_from(&Some(N(O::new())));
    unsafe {
        puts(p);
    }
}
