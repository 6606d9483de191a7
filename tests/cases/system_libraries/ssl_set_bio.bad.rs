//! A connection takes a `BIO` that has an owner.
use std::{ffi::*, ptr::*};

#[link(name = "ssl")]
#[link(name = "crypto")]
unsafe extern "C" {
    fn TLS_method() -> *const c_void;
    fn SSL_CTX_new(m: *const c_void) -> *mut c_void;
    fn SSL_CTX_free(m: *mut c_void);
    fn SSL_new(c: *mut c_void) -> *mut SSL;
    fn SSL_free(s: *mut SSL);
    fn BIO_s_mem() -> *const c_void;
    fn BIO_new(m: *const c_void) -> *mut BIO;
    fn BIO_free(b: *mut BIO) -> c_int;
    fn SSL_set_bio(s: *mut SSL, r: *mut BIO, w: *mut BIO);
}

#[repr(C)]
struct SSL {
    _o: [u8; 0],
}

#[repr(C)]
struct BIO {
    _o: [u8; 0],
}

struct Ctx(*mut c_void);

impl Drop for Ctx {
    fn drop(&mut self) {
        unsafe {
            SSL_CTX_free(self.0);
        }
    }
}

struct Ssl(*mut SSL);

impl Drop for Ssl {
    fn drop(&mut self) {
        unsafe {
            SSL_free(self.0);
        }
    }
}

struct Bio(*mut BIO);

impl Drop for Bio {
    fn drop(&mut self) {
        unsafe {
            BIO_free(self.0);
        }
    }
}

fn main() {
    unsafe {
        let ctx = Ctx(SSL_CTX_new(TLS_method()));
        let ssl = Ssl(SSL_new(ctx.0));
        let bio = Bio(BIO_new(BIO_s_mem()));
        SSL_set_bio(ssl.0, bio.0, bio.0); //~ FAULT
    }
}
