//! `..self` copies the pointer of an owner whose value came through a closure.
use std::ffi::{c_char, c_int};
use std::ptr::null_mut;
unsafe extern "C" {
    fn asprintf(s: *mut *mut c_char, f: *const c_char, ...) -> c_int;
}
pub struct Error {
    code: c_int,
    msg: *mut c_char,
}
impl Drop for Error {
    fn drop(&mut self) {
        unsafe { libc::free(self.msg.cast()) }
    }
}
impl Error {
    pub fn context(self, code: c_int) -> Error {
        Error { code, ..self } //~ double-finalise
    }
}
fn call(f: impl FnOnce(*mut *mut c_char) -> c_int) -> Error {
    let mut msg = null_mut();
    let code = f(&mut msg);
    Error { code, msg }
}
fn main() {
    call(|e| unsafe { asprintf(e, c"x".as_ptr()) }).context(1);
}
