//! An `Option<NonNull>` is replaced through a raw pointer, and then overwritten.
use std::ffi::c_char;
use std::ptr;
use std::ptr::NonNull;
unsafe extern "C" {
    fn coin() -> bool;
    fn next_run() -> bool;
    fn text_fill(cell: *mut *mut c_char);
}
struct Owner0(Option<NonNull<c_char>>);
impl Drop for Owner0 {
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
        let mut owner1 = Owner0(NonNull::new(libc::strdup(c"some text".as_ptr())));
        let old2 = ptr::replace((&raw mut owner1.0).cast::<*mut c_char>(), libc::strdup(c"some text".as_ptr()));
        libc::free(old2.cast());
        text_fill((&raw mut owner1.0).cast::<*mut c_char>()); //~ FAULT
    }
}
fn main() {
    unsafe {
        while next_run() {
            run0(coin(), coin(), coin());
        }
    }
}
