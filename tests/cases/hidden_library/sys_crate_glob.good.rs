//! An empty owner is filled once by a function from a crate that is not on disk.
use kv_sys::*;
use std::ptr;

pub struct Store {
    handle: kv_handle,
}

impl Drop for Store {
    fn drop(&mut self) {
        unsafe { kv_dispose(self.handle) }
    }
}

impl Store {
    pub fn connect() -> Option<Self> {
        let mut store = Store { handle: ptr::null_mut() };
        let status = unsafe { kv_connect(&mut store.handle) };
        (status == 0).then_some(store)
    }
}

fn main() {
    assert!(Store::connect().is_some());
}
