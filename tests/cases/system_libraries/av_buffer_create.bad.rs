//! A buffer takes a block that has an owner.
use std::{ffi::*, ptr::*};

#[link(name = "avformat")]
#[link(name = "avcodec")]
#[link(name = "avutil")]
unsafe extern "C" {
    fn av_malloc(n: usize) -> *mut c_void;
    fn av_free(p: *mut c_void);
    fn av_buffer_create(d: *mut c_void, n: usize, f: *const c_void, o: *mut c_void, fl: c_int) -> *mut c_void;
    fn av_buffer_unref(b: *mut *mut c_void);
}

struct Block(*mut c_void);

impl Drop for Block {
    fn drop(&mut self) {
        unsafe {
            av_free(self.0);
        }
    }
}

struct Buffer(*mut c_void);

impl Drop for Buffer {
    fn drop(&mut self) {
        unsafe {
            av_buffer_unref(&mut self.0);
        }
    }
}

fn main() {
    unsafe {
        let block = Block(av_malloc(8));
        let buffer = Buffer(av_buffer_create(block.0, 8, null(), null_mut(), 0)); //~ FAULT
    }
}
