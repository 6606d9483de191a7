//! `&mut ManuallyDrop<O>` coerces to `&mut O`, and assigning through it drops the old value.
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

fn f(o: &mut O) {
    *o = O::new()
}
fn main() {
    let mut a = O::new();
    let p = a.0;
    let mut c = ManuallyDrop::new(a);
    f(&mut c);
    unsafe {
        puts(p); //~ FAULT
    }
    ManuallyDrop::into_inner(c).show();
}
