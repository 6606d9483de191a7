//! The result of `d2i_PUBKEY` is what it stored in the cell.
use std::{ffi::*, ptr::*};

#[link(name = "ssl")]
#[link(name = "crypto")]
unsafe extern "C" {
    fn EVP_PKEY_free(p: *mut EVP_PKEY);
    fn d2i_PUBKEY(a: *mut *mut EVP_PKEY, p: *mut *const u8, n: c_long) -> *mut EVP_PKEY;
}

#[repr(C)]
struct EVP_PKEY {
    _o: [u8; 0],
}

struct Key(*mut EVP_PKEY);

impl Drop for Key {
    fn drop(&mut self) {
        unsafe {
            EVP_PKEY_free(self.0);
        }
    }
}

fn main() {
    unsafe {
        let mut key = Key(null_mut());
        let mut der = [9u8; 44];
        der[..12].copy_from_slice(&[0x30, 0x2a, 0x30, 5, 6, 3, 0x2b, 0x65, 0x70, 3, 0x21, 0]);
        let mut p = der.as_ptr();
        key.0 = d2i_PUBKEY(&mut key.0, &mut p, 44);
        assert!(!key.0.is_null());
    }
}
