//! A slice of the value is indexed after its owner is dropped.
use std::ffi::c_char;
pub struct Str(*mut c_char);
impl Drop for Str {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}
fn main() {
    let s = Str(unsafe { libc::strdup(c"a".as_ptr()) });
    let b = unsafe { std::slice::from_raw_parts(s.0, 1) };
    drop(s);
    unsafe { libc::puts(&b[0]) }; //~ use-after-finalise
}
