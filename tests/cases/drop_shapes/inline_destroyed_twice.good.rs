//! `finish` destroys an inline struct and zeroes it.
use std::ffi::c_char;
use std::mem;

#[repr(C)]
struct RawBuf {
    data: *mut c_char,
    length: usize,
}

unsafe extern "C" {
    fn buf_init(buf: *mut RawBuf);
    fn buf_destroy(buf: *mut RawBuf);
}

struct Buffer(RawBuf);

impl Drop for Buffer {
    fn drop(&mut self) {
        unsafe { buf_destroy(&mut self.0) }
    }
}

impl Buffer {
    pub fn finish(mut self) -> usize {
        let length = self.0.length;
        unsafe { buf_destroy(&mut self.0) };
        self.0 = unsafe { mem::zeroed() };
        length
    }
}

fn main() {
    let mut buffer = Buffer(unsafe { mem::zeroed() });
    unsafe { buf_init(&mut buffer.0) };
    assert_eq!(buffer.finish(), 0);
}
