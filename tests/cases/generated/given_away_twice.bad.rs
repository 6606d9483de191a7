//! A value is given away in each round of a loop.
use std::ffi::c_char;
unsafe extern "C" {
    fn coin() -> bool;
    fn ext_keep(text: *mut c_char);
    fn next_run() -> bool;
}
struct Owner1(*mut c_char);
impl Drop for Owner1 {
    fn drop(&mut self) {
        unsafe {
            libc::free(self.0.cast());
        }
    }
}
fn run0(input0: bool, input1: bool, input2: bool) {
    unsafe {
        let mut owner1 = Owner1(libc::strdup(c"some text".as_ptr()));
        for _ in 0..2 {
            ext_keep(owner1.0); //~ FAULT
        }
    }
}
fn main() {
    unsafe {
        while next_run() {
            run0(coin(), coin(), coin());
        }
    }
}
