//! `Clone` adds a reference with a function in a renamed crate that is not on disk.
use kv_sys as ffi;
use std::ptr::NonNull;

pub struct Store(NonNull<ffi::kv_store>);

impl Drop for Store {
    fn drop(&mut self) {
        unsafe { ffi::kv_dispose(self.0.as_ptr()) }
    }
}

impl Clone for Store {
    fn clone(&self) -> Self {
        unsafe { ffi::kv_hold(self.0.as_ptr()) };
        Store(self.0)
    }
}

fn main() {
    let store = Store(NonNull::new(unsafe { ffi::kv_new() }).unwrap());
    let _copy = store.clone();
}
