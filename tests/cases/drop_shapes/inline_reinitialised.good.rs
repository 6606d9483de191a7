//! `clear` destroys an inline struct before it initialises it again.
use std::ffi::c_char;
use std::mem::MaybeUninit;

#[repr(C)]
struct RawBuf {
    data: *mut c_char,
    length: usize,
}

unsafe extern "C" {
    fn buf_init(buf: *mut RawBuf);
    fn buf_push(buf: *mut RawBuf, byte: c_char);
    fn buf_destroy(buf: *mut RawBuf);
}

struct Buffer(RawBuf);

impl Drop for Buffer {
    fn drop(&mut self) {
        unsafe { buf_destroy(&mut self.0) }
    }
}

impl Buffer {
    pub fn new() -> Self {
        let mut raw = MaybeUninit::uninit();
        unsafe {
            buf_init(raw.as_mut_ptr());
            Buffer(raw.assume_init())
        }
    }

    pub fn push(&mut self, byte: u8) {
        unsafe { buf_push(&mut self.0, byte as c_char) }
    }

    pub fn clear(&mut self) {
        unsafe { buf_destroy(&mut self.0) };
        unsafe { buf_init(&mut self.0) };
    }
}

fn main() {
    let mut buffer = Buffer::new();
    buffer.push(1);
    buffer.push(2);
    buffer.clear();
}
