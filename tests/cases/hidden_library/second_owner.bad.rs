//! A clone shares the pointer, and no C call could have counted it.
#[repr(C)]
struct RawStore([u8; 0]);

unsafe extern "C" {
    fn kv_new() -> *mut RawStore;
    fn kv_dispose(store: *mut RawStore);
}

struct Store(*mut RawStore);

impl Drop for Store {
    fn drop(&mut self) {
        unsafe { kv_dispose(self.0) }
    }
}

impl Clone for Store {
    fn clone(&self) -> Self {
        Store(self.0) //~ double-finalise possible
    }
}

fn main() {
    let store = Store(unsafe { kv_new() });
    let _copy = store.clone();
}
