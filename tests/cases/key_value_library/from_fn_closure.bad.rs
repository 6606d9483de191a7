//! The fault is in a closure given to `iter::from_fn`.
use std::ffi::c_char;
use std::ptr::NonNull;
unsafe extern "C" {
    fn strsep(s: *mut *mut c_char, d: *const c_char) -> *mut c_char;
}
pub struct Str(*mut c_char);
impl Drop for Str {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}
fn main() {
    let mut s = Str(unsafe { libc::strdup(c"a,b".as_ptr()) });
    std::iter::from_fn(|| NonNull::new(unsafe { strsep(&mut s.0, c",".as_ptr()) })).count(); //~ overwritten-by-call
}
