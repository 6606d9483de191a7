//! A cursor's database gets a second owner, and the cursor is freed.
use std::ffi::c_char;
#[repr(C)]
pub struct kv_db {
    _p: [u8; 0],
}
#[repr(C)]
pub struct kv_cur {
    _p: [u8; 0],
}
unsafe extern "C" {
    fn kv_new(n: *const c_char) -> *mut kv_db;
    fn kv_unref(d: *mut kv_db);
    fn kv_cur_new(d: *mut kv_db) -> *mut kv_cur;
    fn kv_cur_db(c: *mut kv_cur) -> *mut kv_db;
    fn kv_cur_free(c: *mut kv_cur);
}
pub struct Db(*mut kv_db);
impl Drop for Db {
    fn drop(&mut self) {
        unsafe { kv_unref(self.0) }
    }
}
fn main() {
    unsafe {
        let d = Db(kv_new(c"a".as_ptr()));
        let c = kv_cur_new(d.0);
        let _e = Db(kv_cur_db(c)); //~ FAULT
        kv_cur_free(c);
    }
}
