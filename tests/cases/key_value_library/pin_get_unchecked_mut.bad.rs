//! A field is freed through a `Pin`.
use std::ffi::c_char;
pub struct Str(*mut c_char);
impl Drop for Str {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}
impl Str {
    pub fn close(self: std::pin::Pin<&mut Self>) {
        unsafe {
            libc::free(self.get_unchecked_mut().0.cast()); //~ double-finalise
        }
    }
}
fn main() {
    Box::pin(Str(unsafe { libc::strdup(c"a".as_ptr()) })).as_mut().close();
}
