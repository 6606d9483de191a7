//! A trait gives `String` an `as_ptr` that allocates. That of a `CString` still only lends.
use std::ffi::{CString, c_char};

trait AsOwnedPointer {
    fn as_ptr(&self) -> *mut c_char;
}

impl AsOwnedPointer for String {
    fn as_ptr(&self) -> *mut c_char {
        unsafe { libc::calloc(self.len() + 1, 1).cast() }
    }
}

fn main() {
    let name = CString::new("report").unwrap();
    unsafe { libc::strlen(name.as_ptr()) };
}
