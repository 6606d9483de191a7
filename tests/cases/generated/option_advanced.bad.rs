//! C advances an `Option<NonNull>`.
use std::ffi::c_char;
use std::ptr;
use std::ptr::NonNull;
unsafe extern "C" {
    fn coin() -> bool;
    fn ext_skip(cell: *mut *mut c_char);
    fn next_run() -> bool;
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
        if !owner1.0.map(NonNull::as_ptr).unwrap_or(ptr::null_mut()).is_null() {
            ext_skip((&raw mut owner1.0).cast::<*mut c_char>()); //~ FAULT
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
