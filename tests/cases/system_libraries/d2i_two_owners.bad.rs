//! The result of a `d2i` function and its cell both get an owner.
use std::{ffi::*, ptr::*};

#[link(name = "ssl")]
#[link(name = "crypto")]
unsafe extern "C" {
    fn X509_NAME_new() -> *mut X509_NAME;
    fn X509_NAME_free(p: *mut X509_NAME);
    fn d2i_X509_NAME(a: *mut *mut X509_NAME, p: *mut *const u8, n: c_long) -> *mut X509_NAME;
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

fn main() {
    unsafe {
        let mut name = Name(null_mut());
        let der = [0x30u8, 0];
        let mut p = der.as_ptr();
        let second = Name(d2i_X509_NAME(&mut name.0, &mut p, 2)); //~ FAULT
    }
}
