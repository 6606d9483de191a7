//! A closure that moves out of a variable captures by value, even while it is `None`.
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
    fn close(self) {}
}
impl Drop for O {
    fn drop(&mut self) {
        unsafe { free(self.0.cast()) }
    }
}

fn main() {
    let mut a = O::new();
    let p = a.0;
    let mut o: Option<O> = None;
    let c = || {
        if let Some(x) = o {
            x.close()
        }
    };
    o = Some(a);
    c();
    unsafe {
        puts(p);
    }
    drop(o);
}
