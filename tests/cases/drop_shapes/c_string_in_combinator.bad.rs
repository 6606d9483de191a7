//! `map` moves a `CString` into its closure, which drops it.
use std::ffi::CString;

fn greet(name: Option<&str>) {
    let name = name.map(|name| CString::new(name).unwrap());
    let raw = name.map(|name| name.as_ptr()).unwrap_or(c"world".as_ptr()); //~ use-after-finalise
    unsafe { libc::puts(raw) }; //~| use-after-finalise
}

fn main() {
    greet(Some("reader"));
}
