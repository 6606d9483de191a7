//! A `Box<ManuallyDrop<T>>` frees its block and does not drop the `T`.
#![allow(warnings)]
use std::ffi::{c_char, c_void};
use std::mem::ManuallyDrop;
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
    let r = Box::into_raw(Box::new(a));
    drop(unsafe { Box::from_raw(r as *mut ManuallyDrop<O>) });
    unsafe { free(p.cast()) };
}
