//! A string that C lends is copied into a `CString`.
use std::ffi::{CStr, CString};

fn search_path() -> CString {
    let raw = unsafe { libc::getenv(c"PATH".as_ptr()) };
    assert!(!raw.is_null());
    unsafe { CStr::from_ptr(raw) }.to_owned()
}

fn main() {
    assert!(!search_path().is_empty());
}
