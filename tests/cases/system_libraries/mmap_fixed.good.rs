//! With `MAP_FIXED`, the result is the first argument.
use std::{ffi::*, ptr::*};

unsafe extern "C" {
    fn mmap(a: *mut c_void, n: usize, p: c_int, f: c_int, fd: c_int, o: i64) -> *mut c_void;
    fn munmap(a: *mut c_void, n: usize) -> c_int;
    fn memset(a: *mut c_void, c: c_int, n: usize) -> *mut c_void;
}

struct Map(*mut c_void, usize);

impl Drop for Map {
    fn drop(&mut self) {
        unsafe {
            munmap(self.0, self.1);
        }
    }
}

fn main() {
    unsafe {
        let mut m = Map(mmap(null_mut(), 4096, 0, 0x22, -1, 0), 4096);
        // MAP_FIXED: the result is the first argument.
        m.0 = mmap(m.0, 4096, 3, 0x32, -1, 0);
        memset(m.0, 0, 4096);
    }
}
