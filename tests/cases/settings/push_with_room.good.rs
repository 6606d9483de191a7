//! A buffer with room to spare stays where it is.
use std::ffi::c_char;

fn main() {
    let mut bytes = vec![120u8, 0];
    bytes.reserve(8);
    let start: *const c_char = bytes.as_ptr().cast();
    bytes.push(0);
    unsafe { libc::strlen(start) };
}
