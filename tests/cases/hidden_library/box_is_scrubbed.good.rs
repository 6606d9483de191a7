//! What one `Drop` seems to free with cannot free the `Box` of another.
use std::ffi::c_void;

unsafe extern "C" {
    fn kv_scrub(bytes: *mut c_void, size: usize);
}

pub struct Borrowed(*mut c_void);

impl Drop for Borrowed {
    fn drop(&mut self) {
        unsafe { kv_scrub(self.0, 8) }
    }
}

struct Secret(Box<u64>);

impl Drop for Secret {
    fn drop(&mut self) {
        unsafe { kv_scrub((&raw mut *self.0).cast(), 8) }
    }
}

fn main() {
    drop(Secret(Box::new(7)));
}
