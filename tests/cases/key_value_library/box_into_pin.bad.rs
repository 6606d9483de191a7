//! The owner is in a pinned box.
use std::ffi::c_char;
pub struct Str(*mut c_char);
impl Drop for Str {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}
fn main() {
    let s = Box::into_pin(Box::new(Str(unsafe { libc::strdup(c"a".as_ptr()) })));
    unsafe { libc::free(s.0.cast()) }; //~ double-finalise
}
