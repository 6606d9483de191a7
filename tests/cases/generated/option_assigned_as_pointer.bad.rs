//! An `Option<NonNull>` is assigned through a raw pointer, and then goes stale.
use std::ffi::c_char;
use std::ptr::NonNull;
unsafe extern "C" {
    fn coin() -> bool;
    fn ext_same(text: *mut c_char) -> *mut c_char;
    fn next_run() -> bool;
    fn text_grow(text: *mut c_char) -> *mut c_char;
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
        let alias2 = (&raw mut owner1.0).cast::<*mut c_char>() as *mut *mut c_char;
        *alias2 = ext_same((*alias2));
        let p4 = text_grow((*alias2)); //~ FAULT
        libc::free(p4.cast());
    }
}
fn main() {
    unsafe {
        while next_run() {
            run0(coin(), coin(), coin());
        }
    }
}
