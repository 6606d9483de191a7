//! An adapter does nothing until it is asked for an item.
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
    let all = vec![own(), own(), own()];
    let raw = all[0].0;
    let mut rest = all.into_iter().map(drop).skip(1);
    unsafe { libc::strlen(raw) };
    rest.next();
}
