//! Contracts in `finalint.toml` say that the call before a second owner adds no reference.
#[repr(C)]
struct RawStore([u8; 0]);

unsafe extern "C" {
    fn kv_new() -> *mut RawStore;
    fn kv_dispose(store: *mut RawStore);
    fn kv_flush(store: *mut RawStore);
}

struct Store(*mut RawStore);

impl Drop for Store {
    fn drop(&mut self) {
        unsafe { kv_dispose(self.0) }
    }
}

impl Clone for Store {
    fn clone(&self) -> Self {
        unsafe { kv_flush(self.0) };
        Store(self.0) //~ double-finalise
    }
}

fn main() {
    let store = Store(unsafe { kv_new() });
    let _copy = store.clone();
}
