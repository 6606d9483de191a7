//! The handle's type and the functions come through a glob from a crate that is not on disk.
use kv_sys::*;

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
        let mut store = Store { handle: unsafe { kv_new() } };
        let status = unsafe { kv_connect(&mut store.handle) }; //~ overwritten-by-call possible
        (status == 0).then_some(store)
    }
}

fn main() {
    assert!(Store::connect().is_some());
}
