//! Contracts in `finalint.toml` say that the call overwrites and that the destructor frees.
use std::ffi::c_int;

#[repr(C)]
struct RawStore([u8; 0]);

unsafe extern "C" {
    fn kv_new() -> *mut RawStore;
    fn kv_dispose(store: *mut RawStore);
    fn kv_connect(out: *mut *mut RawStore) -> c_int;
}

struct Store(*mut RawStore);

impl Drop for Store {
    fn drop(&mut self) {
        unsafe { kv_dispose(self.0) }
    }
}

fn main() {
    let mut store = Store(unsafe { kv_new() });
    unsafe { kv_connect(&mut store.0) }; //~ overwritten-by-call
}
