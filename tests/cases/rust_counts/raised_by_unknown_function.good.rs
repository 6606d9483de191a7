//! A ported `cert_up_ref` has C raise the count, through its address.
use std::ffi::{c_char, c_int};

#[repr(C)]
pub struct RawCert {
    references: c_int,
    name: *mut c_char,
}

unsafe extern "C" {
    fn cert_new() -> *mut RawCert;
    fn cert_free(cert: *mut RawCert);
    fn add_locked(number: *mut c_int, amount: c_int) -> c_int;
    fn read_locked(number: *const c_int) -> c_int;
}

pub struct Cert(*mut RawCert);

impl Drop for Cert {
    fn drop(&mut self) {
        unsafe { cert_free(self.0) }
    }
}

impl Clone for Cert {
    fn clone(&self) -> Cert {
        unsafe { add_locked(&mut (*self.0).references, 1) };
        Cert(self.0)
    }
}

fn main() {
    let cert = Cert(unsafe { cert_new() });
    drop(cert.clone());
}
