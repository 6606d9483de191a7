//! `&Rc<S>` coerces to `&S`, and a struct pattern on that reference binds by reference.
#![allow(warnings)]
use std::ffi::{c_char, c_void};
use std::rc::Rc;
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

struct S {
    o: O,
}
fn f(s: &S) {
    let S { o } = s;
    o.show()
}
fn main() {
    let mut a = O::new();
    let p = a.0;
    let v = Rc::new(S { o: a });
    f(&v);
    unsafe {
        puts(p);
    }
}
