//! `&mut MutexGuard<T>` coerces to `&mut T` as an argument of `mem::swap`.
#![allow(warnings)]
use std::ffi::{c_char, c_void};
use std::mem;
use std::sync::Mutex;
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
    let c = Mutex::new(a);
    let mut b = O::new();
    {
        let mut g = c.lock().unwrap();
        mem::swap(&mut b, &mut g);
    }
    drop(c);
    unsafe {
        puts(p);
    }
    drop(b);
}
