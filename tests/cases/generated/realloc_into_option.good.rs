//! The result of `realloc` is stored back as an `Option`.
use std::ffi::c_char;
use std::ptr;
use std::ptr::NonNull;
unsafe extern "C" {
    fn coin() -> bool;
    fn next_run() -> bool;
}
struct Owner1(Option<NonNull<c_char>>);
impl Drop for Owner1 {
    fn drop(&mut self) {
        unsafe {
            if let Some(text) = self.0 {
                libc::free(text.as_ptr().cast());
            }
        }
    }
}
fn run0(input0: bool, input1: bool, input2: bool) {
    unsafe {
        let mut owner1 = Owner1(NonNull::new(libc::strdup(c"some text".as_ptr())));
        owner1.0 = NonNull::new(libc::realloc(owner1.0.map(NonNull::as_ptr).unwrap_or(ptr::null_mut()).cast(), 40).cast());
    }
}
fn main() {
    unsafe {
        while next_run() {
            run0(coin(), coin(), coin());
        }
    }
}
