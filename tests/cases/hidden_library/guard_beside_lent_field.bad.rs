//! A helper gets one field of a struct, and another field is the guard that frees what it leads to.
use std::cell::Cell;
use std::ffi::c_int;

#[repr(C)]
struct RawStore([u8; 0]);

unsafe extern "C" {
    fn kv_new() -> *mut RawStore;
    fn kv_dispose(store: *mut RawStore);
    fn kv_connect(out: *mut *mut RawStore) -> c_int;
}

struct Guard<'a>(&'a Cell<*mut RawStore>);

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        unsafe { kv_dispose(self.0.get()) }
    }
}

struct Session<'a> {
    _guard: Guard<'a>,
    store: &'a Cell<*mut RawStore>,
}

fn connect(store: &&Cell<*mut RawStore>) {
    unsafe { kv_connect(store.as_ptr()) }; //~ overwritten-by-call possible
}

fn main() {
    let store = Cell::new(unsafe { kv_new() });
    let session = Session { _guard: Guard(&store), store: &store };
    connect(&session.store);
}
