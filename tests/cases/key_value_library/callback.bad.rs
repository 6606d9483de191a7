//! A callback gives its argument an owner.
use std::ffi::{c_char, c_void};
use std::ptr::null_mut;
#[repr(C)]
pub struct kv_db {
    _p: [u8; 0],
}
unsafe extern "C" {
    fn kv_new(n: *const c_char) -> *mut kv_db;
    fn kv_unref(d: *mut kv_db);
    fn kv_visit(d: *mut kv_db, cb: unsafe extern "C" fn(*mut kv_db, *mut c_void), ud: *mut c_void);
}
pub struct Db(*mut kv_db);
impl Drop for Db {
    fn drop(&mut self) {
        unsafe { kv_unref(self.0) }
    }
}
unsafe extern "C" fn tramp(d: *mut kv_db, _: *mut c_void) {
    let _db = Db(d); //~ double-finalise
}
fn main() {
    let d = Db(unsafe { kv_new(c"a".as_ptr()) });
    unsafe { kv_visit(d.0, tramp, null_mut()) };
}
