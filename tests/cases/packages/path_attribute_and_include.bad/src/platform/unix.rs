use std::ffi::c_char;

pub struct Text(pub(crate) *mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}
