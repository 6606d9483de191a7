//! `i2d` allocates in an empty cell, and advances a full one.
use std::{ffi::*, ptr::*};

#[link(name = "ssl")]
#[link(name = "crypto")]
unsafe extern "C" {
    fn X509_NAME_new() -> *mut X509_NAME;
    fn X509_NAME_free(p: *mut X509_NAME);
    fn i2d_X509_NAME(p: *const X509_NAME, out: *mut *mut u8) -> c_int;
    fn CRYPTO_free(p: *mut c_void, f: *const c_char, l: c_int);
}

#[repr(C)]
struct X509_NAME {
    _o: [u8; 0],
}

struct Name(*mut X509_NAME);

impl Drop for Name {
    fn drop(&mut self) {
        unsafe {
            X509_NAME_free(self.0);
        }
    }
}

struct Der(*mut u8);

impl Drop for Der {
    fn drop(&mut self) {
        unsafe {
            CRYPTO_free(self.0.cast(), null(), 0);
        }
    }
}

fn main() {
    unsafe {
        let name = Name(X509_NAME_new());
        let mut der = Der(null_mut());
        i2d_X509_NAME(name.0, &mut der.0);
        i2d_X509_NAME(name.0, &mut der.0); //~ FAULT
    }
}
