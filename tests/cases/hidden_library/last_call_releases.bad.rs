//! A consuming method makes the last of the calls that `Drop` makes.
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
        unsafe {
            kv_flush(self.0);
            kv_dispose(self.0);
        }
    }
}

impl Store {
    pub fn finish(self) {
        unsafe { kv_dispose(self.0) }; //~ double-finalise possible
    }
}

fn main() {
    Store(unsafe { kv_new() }).finish();
}
