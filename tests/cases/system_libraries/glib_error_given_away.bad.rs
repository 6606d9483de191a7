//! `g_propagate_error` takes an error whose owner is then dropped.
use std::ffi::{c_char, c_int};
use std::ptr;

#[repr(C)]
struct GError([u8; 0]);

#[link(name = "glib-2.0")]
unsafe extern "C" {
    fn g_error_new_literal(domain: u32, code: c_int, text: *const c_char) -> *mut GError;
    fn g_error_free(error: *mut GError);
    fn g_propagate_error(to: *mut *mut GError, error: *mut GError);
}

struct Failure(*mut GError);

impl Drop for Failure {
    fn drop(&mut self) {
        unsafe { g_error_free(self.0) }
    }
}

fn raise(failure: Failure, to: *mut *mut GError) {
    unsafe { g_propagate_error(to, failure.0) }; //~ double-finalise
}

fn main() {
    let mut error = ptr::null_mut();
    raise(Failure(unsafe { g_error_new_literal(1, 2, c"oops".as_ptr()) }), &mut error);
    drop(Failure(error));
}
