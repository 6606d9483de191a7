//! A setter frees the field that it overwrites.
use std::ffi::{CStr, c_char};
use std::mem;
use std::ptr;

struct Login {
    user: *mut c_char,
    password: *mut c_char,
}

impl Drop for Login {
    fn drop(&mut self) {
        let Login { user, password } = self;
        unsafe {
            libc::free(user.cast());
            libc::free(password.cast());
        }
    }
}

impl Login {
    pub fn set_password(&mut self, text: &CStr) {
        unsafe {
            libc::free(mem::take(&mut self.password).cast());
            self.password = libc::strdup(text.as_ptr());
        }
    }
}

fn main() {
    let mut login = Login { user: ptr::null_mut(), password: ptr::null_mut() };
    login.set_password(c"one");
    login.set_password(c"two");
}
