//! The destructor that `Drop` gives the field's address is given a copy, and the field is nulled.
use std::ptr;

#[repr(C)]
struct RawStore([u8; 0]);

unsafe extern "C" {
    fn kv_new() -> *mut RawStore;
    fn kv_dispose_at(store: *mut *mut RawStore);
}

struct Store(*mut RawStore);

impl Drop for Store {
    fn drop(&mut self) {
        unsafe { kv_dispose_at(&mut self.0) }
    }
}

impl Store {
    pub fn close(mut self) {
        let mut raw = self.0;
        unsafe { kv_dispose_at(&mut raw) };
        self.0 = ptr::null_mut();
    }
}

fn main() {
    Store(unsafe { kv_new() }).close();
}
