//! An owner of any `T` is forgotten. Only the constructor of `Line` shows that its `T` must be released.
use std::ffi::{CStr, c_char};

pub struct Owned<T: Copy> {
    raw: T,
    release: fn(T),
}

impl<T: Copy> Drop for Owned<T> {
    fn drop(&mut self) {
        (self.release)(self.raw)
    }
}

impl<T: Copy> Owned<T> {
    pub fn unwrap(self) -> T {
        let raw = self.raw;
        std::mem::forget(self); //~ never-finalised
        raw
    }
}

pub struct Line {
    text: Owned<*mut c_char>,
}

impl Line {
    pub fn new(text: &CStr) -> Line {
        let raw = unsafe { libc::strdup(text.as_ptr()) };
        Line { text: Owned { raw, release: |raw| unsafe { libc::free(raw.cast()) } } }
    }

    pub fn print(self) {
        let raw = self.text.unwrap();
        unsafe { libc::puts(raw) };
    }
}

include!(concat!("generic_owner_unwrapped", ".inc"));
