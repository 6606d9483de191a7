//! C gets the address of a field, which does not hand the block over.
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

fn main() {
    let mut cert = Cert(unsafe { cert_new() });
    unsafe { add_locked(&mut (*cert.0).references, 0) };
    cert.0 = std::ptr::null_mut(); //~ overwritten-by-assignment possible
}
