//! `Drop` rebuilds a `Box` from a field, which a setter overwrites.
use std::ffi::c_void;

struct Watcher {
    data: *mut c_void,
}

impl Drop for Watcher {
    fn drop(&mut self) {
        drop(unsafe { Box::from_raw(self.data as *mut u64) });
    }
}

impl Watcher {
    pub fn new(token: u64) -> Self {
        Watcher { data: Box::into_raw(Box::new(token)).cast() }
    }

    pub fn set_token(&mut self, token: u64) {
        self.data = Box::into_raw(Box::new(token)).cast(); //~ overwritten-by-assignment
    }
}

fn main() {
    Watcher::new(1).set_token(2);
}
