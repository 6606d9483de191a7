//! Labels in `macro_rules!` are hygienic.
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

macro_rules! m {
    ($b:block) => {
        'a: loop {
            $b;
            break 'a;
        }
    };
}
fn main() {
    let mut a = O::new();
    let p = a.0;
    'a: loop {
        m!({ break 'a });
        unsafe { free(p.cast()) };
        break;
    }
}
