//! C drops a reference atomically, and nulls the cell.
use std::ffi::c_char;
#[repr(C)]
pub struct kv_db {
    _p: [u8; 0],
}
unsafe extern "C" {
    fn kv_new(n: *const c_char) -> *mut kv_db;
    fn kv_unref(d: *mut kv_db);
    fn kv_close(d: *mut *mut kv_db);
}
pub struct Db(*mut kv_db);
impl Drop for Db {
    fn drop(&mut self) {
        unsafe { kv_unref(self.0) }
    }
}
impl Db {
    pub fn close(&mut self) {
        unsafe { kv_close(&mut self.0) }
    }
}
fn main() {
    Db(unsafe { kv_new(c"a".as_ptr()) }).close();
}
