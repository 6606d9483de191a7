//! The field is assigned a value that has nothing to do with the old one.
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

impl Store {
    pub fn renew(&mut self) {
        self.0 = unsafe { kv_new() }; //~ overwritten-by-assignment possible
    }
}

fn main() {
    Store(unsafe { kv_new() }).renew();
}
