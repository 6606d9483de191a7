//! A C body with an unknown macro before it calls a function in another C file, which frees first.
use std::ffi::c_char;

unsafe extern "C" {
    fn name_reset(name: *mut *mut c_char);
}

struct Name(*mut c_char);

impl Drop for Name {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

fn main() {
    let mut name = Name(unsafe { libc::strdup(c"old".as_ptr()) });
    unsafe { name_reset(&mut name.0) };
}
