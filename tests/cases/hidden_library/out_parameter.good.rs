//! An unknown function gets the address of a field that was released and nulled.
use std::ffi::c_int;
use std::ptr;

#[repr(C)]
struct RawStore([u8; 0]);

unsafe extern "C" {
    fn kv_dispose(store: *mut RawStore);
    fn kv_connect(out: *mut *mut RawStore) -> c_int;
}

struct Store(*mut RawStore);

impl Drop for Store {
    fn drop(&mut self) {
        unsafe { kv_dispose(self.0) }
    }
}

impl Store {
    pub fn connect(&mut self) -> bool {
        unsafe { kv_dispose(self.0) };
        self.0 = ptr::null_mut();
        unsafe { kv_connect(&mut self.0) == 0 }
    }
}

fn main() {
    let mut store = Store(ptr::null_mut());
    assert!(store.connect() && store.connect());
}
