//! The buffer of an I/O context stays its caller's to free.
use std::{ffi::*, ptr::*};

#[link(name = "avformat")]
#[link(name = "avcodec")]
#[link(name = "avutil")]
unsafe extern "C" {
    fn av_malloc(n: usize) -> *mut c_void;
    fn av_free(p: *mut c_void);
    fn avio_alloc_context(
        b: *mut c_void,
        n: c_int,
        w: c_int,
        o: *mut c_void,
        r: *const c_void,
        wr: *const c_void,
        s: *const c_void,
    ) -> *mut c_void;
    fn avio_context_free(c: *mut *mut c_void);
}

struct Io {
    context: *mut c_void,
    buffer: *mut c_void,
}

impl Drop for Io {
    fn drop(&mut self) {
        unsafe {
            avio_context_free(&mut self.context);
            av_free(self.buffer);
        }
    }
}

fn main() {
    unsafe {
        let buffer = av_malloc(4096);
        let io = Io { context: avio_alloc_context(buffer, 4096, 1, null_mut(), null(), null(), null()), buffer };
    }
}
