//! `curl_url_get` stores null when it fails.
use std::{ffi::*, ptr::*};

#[link(name = "curl")]
unsafe extern "C" {
    fn curl_url() -> *mut c_void;
    fn curl_url_cleanup(u: *mut c_void);
    fn curl_url_set(u: *mut c_void, w: c_int, p: *const c_char, f: u32) -> c_int;
    fn curl_url_get(u: *mut c_void, w: c_int, p: *mut *mut c_char, f: u32) -> c_int;
    fn curl_free(p: *mut c_void);
}

struct Url(*mut c_void);

impl Drop for Url {
    fn drop(&mut self) {
        unsafe {
            curl_url_cleanup(self.0);
        }
    }
}

struct Part(*mut c_char);

impl Drop for Part {
    fn drop(&mut self) {
        unsafe {
            curl_free(self.0.cast());
        }
    }
}

fn main() {
    unsafe {
        let u = Url(curl_url());
        curl_url_set(u.0, 0, c"http://a/".as_ptr(), 0);
        let mut part = Part(null_mut());
        curl_url_get(u.0, 5, &mut part.0, 0);
        curl_free(part.0.cast());
        // A failure stores null.
        curl_url_get(u.0, 8, &mut part.0, 0);
    }
}
