//! An array of buffers points into a temporary header, which is gone when C writes it out.
//! Also run optimised.
use std::ffi::c_int;
use std::hint::black_box;
use std::ptr;

unsafe extern "C" {
    fn writev(fd: c_int, parts: *const IoVec, count: c_int) -> isize;
}

#[repr(C)]
struct IoVec {
    base: *const u8,
    length: usize,
}

fn header(length: usize) -> [u8; 4] {
    [b'#', b'0' + (length / 10 % 10) as u8, b'0' + (length % 10) as u8, b' ']
}

fn send(body: &[u8]) -> isize {
    let parts = [
        IoVec { base: ptr::from_ref(&header(body.len())).cast(), length: 4 }, //~ use-after-finalise
        IoVec { base: body.as_ptr(), length: body.len() },
    ];
    unsafe { writev(1, parts.as_ptr(), 2) }
}

fn main() {
    assert_eq!(send(black_box(b"a short frame\n")), 18);
}
