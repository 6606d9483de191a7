//! Moving a vector into a struct does not move or free its elements.
use std::ffi::c_char;

struct Request {
    _bytes: Vec<u8>,
    raw: *const c_char,
}

fn request() -> Request {
    let bytes = vec![b'a', 0];
    let raw = bytes.as_ptr().cast();
    Request { _bytes: bytes, raw }
}

fn main() {
    let request = request();
    unsafe { libc::puts(request.raw) };
}
