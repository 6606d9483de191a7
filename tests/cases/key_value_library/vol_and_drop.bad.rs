//! `Drop` frees what its volatile finalises too.
use cvol::Vol;
use std::ffi::c_char;
pub struct Session(Vol<*mut c_char>);
impl Session {
    pub fn new() -> Self {
        unsafe {
            let v = Vol::new(libc::strdup(c"a".as_ptr()));
            v.set_final(libc::free);
            Self(v)
        }
    }
}
impl Drop for Session {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.get().cast()) } //~ double-finalise
    }
}
fn main() {
    Session::new();
}
