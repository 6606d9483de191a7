//! `glob` holds nothing after no match.
use std::{ffi::*, ptr::*};

unsafe extern "C" {
    fn glob(p: *const c_char, f: c_int, e: *const c_void, g: *mut glob_t) -> c_int;
    fn globfree(g: *mut glob_t);
}

#[repr(C)]
struct glob_t {
    n: usize,
    v: *mut *mut c_char,
    rest: [usize; 7],
}

struct Glob(glob_t);

impl Drop for Glob {
    fn drop(&mut self) {
        unsafe { globfree(&mut self.0) }
    }
}

const GLOB_NOMATCH: c_int = 3;

fn main() {
    unsafe {
        let mut g = Glob(std::mem::zeroed());
        if glob(c"/nonexistent*".as_ptr(), 0, null(), &mut g.0) == GLOB_NOMATCH {
            glob(c"/et*".as_ptr(), 0, null(), &mut g.0);
        }
    }
}
