//! `cloned()` over `&&T` copies the reference and makes no new `T`.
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
    let v = vec![&a];
    let w: Vec<&O> = v.iter().cloned().collect();
    let ps: Vec<_> = w.iter().map(|o| o.0).collect();
    drop(w);
    unsafe {
        puts(ps[0]);
    }
}
