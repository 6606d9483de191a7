//! The declarations of `kv.c`, in a `-sys` crate that the lint never sees.

#[repr(C)]
pub struct kv_store([u8; 0]);

pub type kv_handle = *mut kv_store;

unsafe extern "C" {
    pub fn kv_new() -> kv_handle;
    pub fn kv_count(store: *const kv_store) -> usize;
    pub fn kv_dispose(store: kv_handle);
    pub fn kv_connect(out: *mut kv_handle) -> std::ffi::c_int;
    pub fn kv_hold(store: kv_handle);
}
