//! A counter that is no longer exact does not find one element twice.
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
    let all: Vec<_> = (0..3).map(|_| unsafe { libc::strdup(c"a".as_ptr()) }).collect();
    for at in 0..std::env::args().count().max(3).min(3) {
        drop(Own(all[at]));
    }
    drop(own());
}
