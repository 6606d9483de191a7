//! `+=` calls the package's `AddAssign`, which reallocates.
use std::ffi::{CStr, c_char, c_int};
unsafe extern "C" {
    fn kv_cat(s: *mut *mut c_char, t: *const c_char) -> c_int;
}
pub struct Str(*mut c_char);
impl Drop for Str {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}
impl std::ops::AddAssign<&CStr> for Str {
    fn add_assign(&mut self, s: &CStr) {
        unsafe {
            kv_cat(&mut self.0, s.as_ptr());
        }
    }
}
fn main() {
    let mut t = Str(unsafe { libc::strdup(c"a".as_ptr()) });
    let p = t.0;
    t += c"tail";
    unsafe { libc::puts(p) }; //~ use-after-finalise
}
