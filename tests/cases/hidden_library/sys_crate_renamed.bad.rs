//! `Clone` is derived on an owner whose destructor is in a renamed crate that is not on disk.
use kv_sys as ffi;
use std::ptr::NonNull;

#[derive(Clone)] //~ double-finalise possible
pub struct Store(NonNull<ffi::kv_store>);

impl Drop for Store {
    fn drop(&mut self) {
        unsafe { ffi::kv_dispose(self.0.as_ptr()) }
    }
}

fn main() {
    let store = Store(NonNull::new(unsafe { ffi::kv_new() }).unwrap());
    let _copy = store.clone();
}
