//! `into` calls the package's `From`, which makes a second owner.
use std::ffi::c_char;
use std::ptr::null_mut;
#[repr(C)]
pub struct kv_db {
    _p: [u8; 0],
}
#[repr(C)]
pub struct kv_buf {
    pub data: *mut c_char,
    pub len: usize,
}
unsafe extern "C" {
    fn kv_new(n: *const c_char) -> *mut kv_db;
    fn kv_unref(d: *mut kv_db);
    fn kv_buf_dispose(b: *mut kv_buf);
    fn kv_dump(d: *mut kv_db, b: *mut kv_buf);
}
pub struct Str(*mut c_char);
impl Drop for Str {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}
pub struct Buf(kv_buf);
impl Default for Buf {
    fn default() -> Self {
        Buf(kv_buf { data: null_mut(), len: 0 })
    }
}
impl Drop for Buf {
    fn drop(&mut self) {
        unsafe { kv_buf_dispose(&mut self.0) }
    }
}
impl From<Buf> for Str {
    fn from(b: Buf) -> Str {
        Str(b.0.data) //~ double-finalise
    }
}
fn main() {
    unsafe {
        let d = kv_new(c"a".as_ptr());
        let mut b = Buf::default();
        kv_dump(d, &mut b.0);
        kv_unref(d);
        let _s: Str = b.into(); //~| double-finalise
    }
}
