//! The clones of a handle share a count that the package keeps by hand.
use std::ffi::c_char;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

pub struct Text {
    raw: *mut c_char,
    users: Arc<AtomicUsize>,
}

impl Clone for Text {
    fn clone(&self) -> Text {
        self.users.fetch_add(1, Ordering::SeqCst);
        Text { raw: self.raw, users: self.users.clone() }
    }
}

impl Drop for Text {
    fn drop(&mut self) {
        if self.users.fetch_sub(1, Ordering::SeqCst) == 1 {
            unsafe { libc::free(self.raw.cast()) }
        }
    }
}

fn main() {
    let text = Text { raw: unsafe { libc::strdup(c"shared".as_ptr()) }, users: Arc::new(AtomicUsize::new(1)) };
    let _other = text.clone();
}
