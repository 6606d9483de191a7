//! A guard's `Drop` passes on a pointer that another type owns, so that call is no destructor.
#[repr(C)]
struct RawStore([u8; 0]);

unsafe extern "C" {
    fn kv_new() -> *mut RawStore;
    fn kv_dispose(store: *mut RawStore);
    fn kv_count(store: *mut RawStore) -> usize;
}

pub struct Store(*mut RawStore);

impl Drop for Store {
    fn drop(&mut self) {
        unsafe { kv_dispose(self.0) }
    }
}

impl Store {
    pub fn count(&self) -> usize {
        unsafe { kv_count(self.0) }
    }
}

struct Report<'s>(&'s Store);

impl Drop for Report<'_> {
    fn drop(&mut self) {
        unsafe { kv_count(self.0.0) };
    }
}

fn main() {
    let store = Store(unsafe { kv_new() });
    drop(Report(&store));
    store.count();
}
