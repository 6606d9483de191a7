//! C grows a bitwise copy of an inline struct.
use std::ffi::c_char;
use std::ptr;

unsafe extern "C" {
    fn buf_init(buf: *mut RawBuf);
    fn buf_push(buf: *mut RawBuf, byte: c_char);
    fn buf_destroy(buf: *mut RawBuf);
}

#[repr(C)]
#[derive(Clone, Copy)]
struct RawBuf {
    data: *mut c_char,
    length: usize,
}

struct Buffer(RawBuf);

impl Drop for Buffer {
    fn drop(&mut self) {
        unsafe { buf_destroy(&mut self.0) }
    }
}

impl Buffer {
    pub fn push(&mut self, byte: c_char) {
        let mut raw = self.0;
        unsafe { buf_push(&mut raw, byte) }; //~ stale-after-call
    }
}

fn main() {
    let mut raw = RawBuf { data: ptr::null_mut(), length: 0 };
    unsafe { buf_init(&mut raw) };
    Buffer(raw).push(7);
}
