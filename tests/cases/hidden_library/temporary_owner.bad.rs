//! An unknown function gets a pointer from a temporary owner that is gone.
#[repr(C)]
struct RawStore([u8; 0]);

unsafe extern "C" {
    fn kv_new() -> *mut RawStore;
    fn kv_count(store: *const RawStore) -> usize;
    fn kv_dispose(store: *mut RawStore);
}

struct Store(*mut RawStore);

impl Drop for Store {
    fn drop(&mut self) {
        unsafe { kv_dispose(self.0) }
    }
}

impl Store {
    fn new() -> Self {
        Store(unsafe { kv_new() })
    }

    fn as_ptr(&self) -> *mut RawStore {
        self.0
    }
}

fn main() {
    let raw = Store::new().as_ptr(); //~ use-after-finalise possible
    let count = unsafe { kv_count(raw) }; //~| use-after-finalise
    assert_eq!(count, 5);
}
