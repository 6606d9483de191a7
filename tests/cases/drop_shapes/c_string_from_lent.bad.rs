//! `CString::from_raw` adopts a string that C only lends.
use std::ffi::CString;

fn search_path() -> CString {
    let raw = unsafe { libc::getenv(c"PATH".as_ptr()) };
    assert!(!raw.is_null());
    unsafe { CString::from_raw(raw) } //~ finalises-unowned
}

fn main() {
    assert!(!search_path().is_empty());
}
