//! A contract in `finalint.toml` says that the call frees and nulls the field.
#[repr(C)]
struct RawStore([u8; 0]);

unsafe extern "C" {
    fn kv_new() -> *mut RawStore;
    fn kv_dispose(store: *mut RawStore);
    fn kv_dispose_at(store: *mut *mut RawStore);
}

struct Store(*mut RawStore);

impl Drop for Store {
    fn drop(&mut self) {
        unsafe { kv_dispose(self.0) }
    }
}

fn main() {
    let mut store = Store(unsafe { kv_new() });
    unsafe { kv_dispose_at(&mut store.0) };
}
