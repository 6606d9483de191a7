//! A C function drops the reference, and the field is then nulled.
use std::ffi::{c_char, c_int};
use std::ptr::null_mut;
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
    pub fn finish(mut self) {
        unsafe { kv_commit(self.0) };
        self.0 = null_mut();
    }
}
fn main() {
    Db(unsafe { kv_new(c"a".as_ptr()) }).finish();
}
