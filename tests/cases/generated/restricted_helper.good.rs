//! A helper that other modules can call is right for the callers that it has.
use std::ffi::c_char;
use std::ptr;
unsafe extern "C" {
    fn coin() -> bool;
    fn ext_destroy(cell: *mut *mut c_char);
    fn next_run() -> bool;
}
mod support {
    use super::*;
    pub(super) struct Owner0(pub(super) *mut c_char);
    impl Drop for Owner0 {
        fn drop(&mut self) {
            unsafe {
                libc::free(self.0.cast());
            }
        }
    }
    pub(super) fn helper5(given3: &mut Owner0, input0: bool, input1: bool, input2: bool) {
        unsafe {
            if input0 {
                if input1 {
                    libc::free(given3.0.cast());
                }
                if (input1) && (input2) {
                    given3.0 = ptr::null_mut();
                }
            }
        }
    }
}
use support::*;
fn run0(input0: bool, input1: bool, input2: bool) {
    unsafe {
        let mut owner1 = Owner0(libc::strdup(c"some text".as_ptr()));
        ext_destroy(&mut owner1.0);
        owner1.0 = ptr::null_mut();
        helper5(&mut owner1, input0, input1, input2);
    }
}
fn main() {
    unsafe {
        while next_run() {
            run0(coin(), coin(), coin());
        }
    }
}
