//! `X509_chain_up_ref` makes a new stack, and adds no reference to the old one.
use std::{ffi::*, ptr::*};

#[link(name = "ssl")]
#[link(name = "crypto")]
unsafe extern "C" {
    fn OPENSSL_sk_new_null() -> *mut Stack;
    fn OPENSSL_sk_free(p: *mut Stack);
    fn X509_chain_up_ref(p: *mut Stack) -> *mut Stack;
}

#[repr(C)]
struct Stack {
    _o: [u8; 0],
}

struct Chain(*mut Stack);

impl Drop for Chain {
    fn drop(&mut self) {
        unsafe {
            OPENSSL_sk_free(self.0);
        }
    }
}

fn main() {
    unsafe {
        let a = Chain(OPENSSL_sk_new_null());
        let copy = Chain(X509_chain_up_ref(a.0));
        let b = Chain(a.0); //~ FAULT
    }
}
