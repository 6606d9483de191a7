//! `as_ref` lends a `CString` to the closure of `map`.
use std::ffi::CString;

fn greet(name: Option<&str>) {
    let name = name.map(|name| CString::new(name).unwrap());
    let raw = name.as_ref().map(|name| name.as_ptr()).unwrap_or(c"world".as_ptr());
    unsafe { libc::puts(raw) };
}

fn main() {
    greet(Some("reader"));
}
