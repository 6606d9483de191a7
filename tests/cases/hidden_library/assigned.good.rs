//! The field is assigned the result of a call that got the old value.
#[repr(C)]
struct RawStore([u8; 0]);

unsafe extern "C" {
    fn kv_new() -> *mut RawStore;
    fn kv_dispose(store: *mut RawStore);
    fn kv_grow(store: *mut RawStore) -> *mut RawStore;
}

struct Store(*mut RawStore);

impl Drop for Store {
    fn drop(&mut self) {
        unsafe { kv_dispose(self.0) }
    }
}

impl Store {
    pub fn renew(&mut self) {
        self.0 = unsafe { kv_grow(self.0) };
    }
}

fn main() {
    Store(unsafe { kv_new() }).renew();
}
