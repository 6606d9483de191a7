//! The declaration says that the cell is only read.
#[repr(C)]
struct RawStore([u8; 0]);

unsafe extern "C" {
    fn kv_new() -> *mut RawStore;
    fn kv_dispose(store: *mut RawStore);
    fn kv_total(stores: *const *mut RawStore) -> usize;
}

struct Store(*mut RawStore);

impl Drop for Store {
    fn drop(&mut self) {
        unsafe { kv_dispose(self.0) }
    }
}

impl Store {
    pub fn total(&self) -> usize {
        unsafe { kv_total(&self.0) }
    }
}

fn main() {
    let store = Store(unsafe { kv_new() });
    assert_eq!(store.total(), store.total());
}
