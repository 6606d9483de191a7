//! Two owners swap their values, and one is then reallocated.
use std::ffi::c_char;
unsafe extern "C" {
    fn coin() -> bool;
    fn next_run() -> bool;
}
struct Owner0(*mut c_char);
impl Drop for Owner0 {
    fn drop(&mut self) {
        unsafe {
            libc::free(self.0.cast());
        }
    }
}
fn run0(input0: bool, input1: bool, input2: bool) {
    unsafe {
        let mut owner1 = Owner0(libc::strdup(c"some text".as_ptr()));
        let mut owner2 = Some(Owner0(libc::strdup(c"some text".as_ptr())));
        let held3 = owner2.as_mut().unwrap();
        let p4 = held3.0;
        held3.0 = owner1.0;
        owner1.0 = p4;
        held3.0 = libc::realloc(held3.0.cast(), 40).cast();
    }
}
fn main() {
    unsafe {
        while next_run() {
            run0(coin(), coin(), coin());
        }
    }
}
