//! A flag beside the static says that it has been filled.
use std::ffi::c_char;

struct Own(*mut c_char);

impl Drop for Own {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

fn own() -> Own {
    Own(unsafe { libc::strdup(c"a".as_ptr()) })
}

static mut NAME: Own = Own(std::ptr::null_mut());
static mut IS_FILLED: bool = false;

fn fill() {
    unsafe {
        if !IS_FILLED {
            IS_FILLED = true;
            NAME.0 = libc::strdup(c"a".as_ptr());
        }
    }
}

fn main() {
    fill();
    fill();
    unsafe {
        (&raw mut NAME).replace(own());
        (&raw mut NAME).replace(Own(std::ptr::null_mut()));
    }
}
