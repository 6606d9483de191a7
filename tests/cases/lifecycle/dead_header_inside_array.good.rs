//! An array of buffers points into a header that lives until C has written it out.
//! Also run optimised.
use std::ffi::c_int;
use std::hint::black_box;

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
    let prefix = header(body.len());
    let parts = [
        IoVec { base: prefix.as_ptr(), length: 4 },
        IoVec { base: body.as_ptr(), length: body.len() },
    ];
    unsafe { writev(1, parts.as_ptr(), 2) }
}

fn main() {
    assert_eq!(send(black_box(b"a short frame\n")), 18);
}
