//! Cloning the array that `rest @ ..` borrows clones its elements.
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
    let arr = [O::new(), a];
    let [_, rest @ ..] = &arr;
    let c = rest.clone();
    drop(c);
    unsafe {
        puts(p);
    }
    let v = arr[1..].to_vec();
    drop(v);
    let v = arr[1..].to_owned();
    drop(v);
}
