//! An inline struct is the receiver of an unknown function.
use std::ffi::c_char;
use std::mem;

#[repr(C)]
struct RawBatch {
    keys: *mut c_char,
    count: usize,
}

unsafe extern "C" {
    fn kv_batch_add(batch: *mut RawBatch);
    fn kv_batch_end(batch: *mut RawBatch);
}

struct Batch(RawBatch);

impl Drop for Batch {
    fn drop(&mut self) {
        unsafe { kv_batch_end(&mut self.0) }
    }
}

impl Batch {
    pub fn add(&mut self) {
        unsafe { kv_batch_add(&mut self.0) }
    }
}

fn main() {
    let mut batch = Batch(unsafe { mem::zeroed() });
    batch.add();
    batch.add();
}
