//! `&Vec<T>` coerces to `&[T]`, and a slice pattern on that reference binds by reference.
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

fn f(s: &[O]) {
    if let [h, ..] = s {
        h.show()
    }
}
fn main() {
    let mut a = O::new();
    let p = a.0;
    let v = vec![a];
    f(&v);
    unsafe {
        puts(p);
    }
}
