//! A stream is closed by hand after a loop that ends when `fgets` returns null.
use std::{ffi::*, ptr::*};

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn strdup(s: *const c_char) -> *mut c_char;
    fn puts(s: *const c_char) -> c_int;
    fn fopen(p: *const c_char, m: *const c_char) -> *mut FILE;
    fn fclose(f: *mut FILE) -> c_int;
    fn fgets(b: *mut c_char, n: c_int, f: *mut FILE) -> *mut c_char;
}

#[repr(C)]
struct FILE {
    _o: [u8; 0],
}

struct Stream(*mut FILE);

impl Drop for Stream {
    fn drop(&mut self) {
        unsafe {
            fclose(self.0);
        }
    }
}

fn main() {
    unsafe {
        let file = Stream(fopen(c"/etc/hostname".as_ptr(), c"r".as_ptr()));
        let mut line = [0 as c_char; 64];
        while !fgets(line.as_mut_ptr(), 64, file.0).is_null() {}
        fclose(file.0); //~ FAULT
    }
}
