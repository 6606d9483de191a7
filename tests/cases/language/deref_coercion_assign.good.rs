//! `&mut W` coerces through `DerefMut`, so the callee assigns the target and not all of `W`.
#![allow(warnings)]
use std::ffi::{c_char, c_void};
use std::ops::*;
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

fn f(o: &mut O) {
    *o = O::new()
}
struct W(O, O);
impl Deref for W {
    type Target = O;
    fn deref(&self) -> &O {
        &self.0
    }
}
impl DerefMut for W {
    fn deref_mut(&mut self) -> &mut O {
        &mut self.0
    }
}
fn main() {
    let mut a = O::new();
    let p = a.0;
    let mut w = W(O::new(), a);
    f(&mut w);
    unsafe {
        puts(p);
    }
    drop(w);
}
