//! C takes a reference to the new value, and drops one to the old.
use std::ffi::c_char;
#[repr(C)]
pub struct kv_db {
    _p: [u8; 0],
}
unsafe extern "C" {
    fn kv_new(n: *const c_char) -> *mut kv_db;
    fn kv_unref(d: *mut kv_db);
    fn kv_assign(d: *mut *mut kv_db, s: *mut kv_db);
}
pub struct Db(*mut kv_db);
impl Drop for Db {
    fn drop(&mut self) {
        unsafe { kv_unref(self.0) }
    }
}
impl Db {
    pub fn assign(&mut self, o: &Db) {
        unsafe { kv_assign(&mut self.0, o.0) }
    }
}
fn main() {
    unsafe { Db(kv_new(c"a".as_ptr())).assign(&Db(kv_new(c"b".as_ptr()))) }
}
