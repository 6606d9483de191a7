//! A field that is an `Option<NonNull>` is given to C as a raw pointer.
use std::ffi::c_char;
use std::ptr::NonNull;
unsafe extern "C" {
    fn coin() -> bool;
    fn next_run() -> bool;
    fn text_clear(cell: *mut *mut c_char);
    fn text_fill(cell: *mut *mut c_char);
}
mod support {
    use super::*;
    pub(super) struct Owner0(pub(super) Option<NonNull<c_char>>);
    impl Drop for Owner0 {
        fn drop(&mut self) {
            unsafe {
                if let Some(text) = self.0 {
                    libc::free(text.as_ptr().cast());
                }
            }
        }
    }
    impl Owner0 {
        pub fn helper3(&mut self) {
            unsafe {
                text_clear((&raw mut self.0).cast::<*mut c_char>());
                text_fill((&raw mut self.0).cast::<*mut c_char>());
            }
        }
    }
}
use support::*;
fn run0(input0: bool, input1: bool, input2: bool) {
    unsafe {
        let mut owner1 = Owner0(NonNull::new(libc::strdup(c"some text".as_ptr())));
        owner1.helper3();
    }
}
fn main() {
    unsafe {
        while next_run() {
            run0(coin(), coin(), coin());
        }
    }
}
