//! A getter gives back the caller's own data.
use std::{ffi::*, ptr::*};

#[link(name = "ssl")]
#[link(name = "crypto")]
unsafe extern "C" {
    fn RSA_meth_new(n: *const c_char, f: c_int) -> *mut c_void;
    fn RSA_meth_free(m: *mut c_void);
    fn RSA_meth_set0_app_data(m: *mut c_void, d: *mut c_void) -> c_int;
    fn RSA_meth_get0_app_data(m: *const c_void) -> *mut c_void;
}

struct Method(*mut c_void);

impl Drop for Method {
    fn drop(&mut self) {
        unsafe {
            // OpenSSL never frees the application's data.
            drop(Box::from_raw(RSA_meth_get0_app_data(self.0).cast::<u64>()));
            RSA_meth_free(self.0);
        }
    }
}

fn main() {
    unsafe {
        let m = Method(RSA_meth_new(c"x".as_ptr(), 0));
        RSA_meth_set0_app_data(m.0, Box::into_raw(Box::new(1u64)).cast());
    }
}
