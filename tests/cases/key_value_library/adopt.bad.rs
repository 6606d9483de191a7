//! C links the node into a list of its own, and its owner lives on.
use std::ffi::{c_char, c_int};
#[repr(C)]
pub struct kv_db {
    _p: [u8; 0],
}
#[repr(C)]
pub struct kv_node {
    pub next: *mut kv_node,
    pub text: *mut c_char,
}
unsafe extern "C" {
    fn kv_node_new(s: *const c_char) -> *mut kv_node;
    fn kv_list_free(n: *mut kv_node);
    fn kv_new(n: *const c_char) -> *mut kv_db;
    fn kv_unref(d: *mut kv_db);
    fn kv_adopt(d: *mut kv_db, n: *mut kv_node) -> c_int;
}
pub struct List(*mut kv_node);
impl Drop for List {
    fn drop(&mut self) {
        unsafe { kv_list_free(self.0) }
    }
}
fn adopt(d: *mut kv_db, n: List) -> Option<List> {
    if unsafe { kv_adopt(d, n.0) } == 0 { //~ double-finalise
        return Some(n);
    }
    std::mem::forget(n);
    None
}
fn main() {
    unsafe {
        let d = kv_new(c"a".as_ptr());
        adopt(d, List(kv_node_new(c"x".as_ptr())));
        kv_unref(d);
    }
}
