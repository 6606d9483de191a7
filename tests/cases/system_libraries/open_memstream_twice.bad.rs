//! A second stream overwrites the text of the first.
use std::{ffi::*, ptr::*};

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn strdup(s: *const c_char) -> *mut c_char;
    fn puts(s: *const c_char) -> c_int;
    fn open_memstream(p: *mut *mut c_char, n: *mut usize) -> *mut c_void;
    fn fclose(f: *mut c_void) -> c_int;
}

struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe {
            free(self.0.cast());
        }
    }
}

fn main() {
    unsafe {
        let (mut t, mut n) = (Text(null_mut()), 0);
        fclose(open_memstream(&mut t.0, &mut n));
        fclose(open_memstream(&mut t.0, &mut n)); //~ FAULT
    }
}
