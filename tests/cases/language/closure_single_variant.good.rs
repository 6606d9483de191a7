//! A closure captures the fields of an enum with one variant separately.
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

enum E {
    A(O, O),
}
fn main() {
    let mut a = O::new();
    let p = a.0;
    let e = E::A(O::new(), a);
    let c = || {
        let E::A(x, _) = e;
        drop(x)
    };
    c();
    unsafe {
        puts(p);
    }
}
