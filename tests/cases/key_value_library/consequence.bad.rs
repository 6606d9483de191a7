//! The later release of a second owner is no second finding.
use std::ffi::{c_char, c_int};
#[repr(C)]
pub struct kv_db {
    _p: [u8; 0],
}
unsafe extern "C" {
    fn kv_new(n: *const c_char) -> *mut kv_db;
    fn kv_unref(d: *mut kv_db);
    fn kv_commit(d: *mut kv_db) -> c_int;
}
pub struct Db(*mut kv_db);
impl Drop for Db {
    fn drop(&mut self) {
        unsafe { kv_unref(self.0) }
    }
}
impl Db {
    pub fn seal(self) -> Db {
        Db(self.0) //~ double-finalise
    }
    pub fn finish(self) {
        unsafe { kv_commit(std::mem::ManuallyDrop::new(self).0) };
    }
}
fn main() {
    Db(unsafe { kv_new(c"a".as_ptr()) }).seal().finish();
}
