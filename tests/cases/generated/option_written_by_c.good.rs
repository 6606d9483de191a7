//! C may replace an `Option<NonNull>`, and the old value is freed if it did.
use std::ffi::c_char;
use std::ptr::NonNull;
unsafe extern "C" {
    fn coin() -> bool;
    fn next_run() -> bool;
    fn text_maybe_fill(cell: *mut *mut c_char);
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
impl Owner0 {
    fn slot0(&mut self) -> *mut *mut c_char {
        unsafe {
            (&raw mut self.0).cast::<*mut c_char>()
        }
    }
}
fn run0(input0: bool, input1: bool, input2: bool) {
    unsafe {
        let mut owner1 = Owner0(NonNull::new(libc::strdup(c"some text".as_ptr())));
        let alias2 = owner1.slot0() as *mut *mut c_char;
        let old3 = (*alias2);
        text_maybe_fill(alias2);
        if (*alias2) != old3 {
            libc::free(old3.cast());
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
