//! A thread-local is dropped when its thread ends.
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

thread_local! { static KEPT: Own = own(); }

fn main() {
    std::thread::spawn(|| {
        KEPT.with(|kept| unsafe { libc::free(kept.0.cast()) }); //~ double-finalise
    })
    .join()
    .unwrap();
}
