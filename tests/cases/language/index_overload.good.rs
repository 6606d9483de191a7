//! Indexing picks the impl by the type of the index, and an assignment uses `IndexMut`.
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

struct L(O, O);
impl Index<usize> for L {
    type Output = O;
    fn index(&self, i: usize) -> &O {
        &self.0
    }
}
impl Index<&str> for L {
    type Output = O;
    fn index(&self, i: &str) -> &O {
        &self.1
    }
}
impl IndexMut<&str> for L {
    fn index_mut(&mut self, i: &str) -> &mut O {
        &mut self.1
    }
}
fn main() {
    let mut a = O::new();
    let p = a.0;
    let mut l = L(a, O::new());
    l["k"] = O::new();
    unsafe {
        puts(p);
    }
    drop(l);
}
