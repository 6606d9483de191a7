//! The rest of a mapping outlives its first page.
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
        let mut m = Map(mmap(null_mut(), 8192, 3, 0x22, -1, 0), 8192);
        munmap(m.0, 4096);
        m.0 = m.0.cast::<u8>().add(4096).cast();
        m.1 = 4096;
        memset(m.0, 0, 4096);
    }
}
