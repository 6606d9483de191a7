//! A method of `Option` is called on what was written as a raw pointer.
use std::ffi::c_char;
use std::ptr;
use std::ptr::NonNull;
unsafe extern "C" {
    fn coin() -> bool;
    fn ext_keep(text: *mut c_char);
    fn ext_length(text: *const c_char) -> usize;
    fn next_run() -> bool;
    fn text_copy(text: *const c_char) -> *mut c_char;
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
        let old2 = ptr::replace((&raw mut owner1.0).cast::<*mut c_char>(), libc::strdup(c"some text".as_ptr()));
        libc::free(old2.cast());
        ext_keep(text_copy(owner1.0.map(NonNull::as_ptr).unwrap_or(ptr::null_mut())));
        let old4 = ptr::replace((&raw mut owner1.0).cast::<*mut c_char>(), libc::strdup(c"some text".as_ptr())); //~ FAULT
        ext_length(old4);
    }
}
fn main() {
    unsafe {
        while next_run() {
            run0(coin(), coin(), coin());
        }
    }
}
