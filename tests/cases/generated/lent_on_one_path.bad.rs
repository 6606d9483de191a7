//! A method that may return early leaves a lent pointer in its owner.
use std::ffi::c_char;
use std::mem;
unsafe extern "C" {
    fn coin() -> bool;
    fn ext_lend(cell: *mut *mut c_char);
    fn next_run() -> bool;
    fn text_free(text: *mut c_char);
    fn text_length(text: *const c_char) -> usize;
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
    impl Owner0 {
        pub(super) fn slot0(&mut self) -> *mut *mut c_char {
            unsafe {
                &mut self.0
            }
        }
    }
    impl Owner0 {
        pub(super) fn value0(&self) -> *mut c_char {
            unsafe {
                self.0
            }
        }
    }
    impl Owner0 {
        pub(super) fn helper4(&mut self) {
            unsafe {
                if coin() {
                    return;
                }
                let old2 = mem::replace(&mut *self, Owner0(libc::strdup(c"some text".as_ptr())));
                text_length(old2.0);
                text_free(self.value0());
                ext_lend(self.slot0()); //~ finalises-unowned
            }
        }
    }
}
use support::*;
fn run0(input0: bool, input1: bool, input2: bool) {
    unsafe {
        let mut owner1 = Owner0(libc::strdup(c"some text".as_ptr()));
        owner1.helper4();
    }
}
fn main() {
    unsafe {
        while next_run() {
            run0(coin(), coin(), coin());
        }
    }
}
