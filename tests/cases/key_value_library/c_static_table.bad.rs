//! C returns an element of a static table.
use std::ffi::{c_char, c_int};
unsafe extern "C" {
    fn kv_strerror(rc: c_int) -> *const c_char;
}
pub struct Str(*mut c_char);
impl Drop for Str {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}
fn main() {
    let _s = Str(unsafe { kv_strerror(-1) }.cast_mut()); //~ finalises-unowned
}
