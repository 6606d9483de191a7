//! Each element of a long list is freed by hand as it is popped.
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

fn main() {
    let mut all: Vec<Own> = (0..80).map(|_| own()).collect();
    while let Some(last) = all.pop() {
        unsafe { libc::free(last.0.cast()) }; //~ double-finalise
    }
}
