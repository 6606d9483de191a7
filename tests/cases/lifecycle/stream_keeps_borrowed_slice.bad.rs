//! A memory stream goes on reading a slice, and its holder has no lifetime.
//! Only valgrind can judge this.
use std::ffi::{c_char, c_int, c_void};

pub enum File {}

unsafe extern "C" {
    fn fmemopen(buffer: *mut c_void, size: usize, mode: *const c_char) -> *mut File;
    fn fgetc(file: *mut File) -> c_int;
    fn fclose(file: *mut File) -> c_int;
}

pub struct Reader {
    file: *mut File,
}

pub fn reader(bytes: &[u8]) -> Option<Reader> {
    let start = bytes.as_ptr().cast_mut().cast();
    let file = unsafe { fmemopen(start, bytes.len(), c"r".as_ptr()) }; //~ outlives-owner
    if file.is_null() { None } else { Some(Reader { file }) }
}

impl Reader {
    pub fn next_byte(&mut self) -> Option<u8> {
        u8::try_from(unsafe { fgetc(self.file) }).ok()
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        unsafe { fclose(self.file) };
    }
}

include!(concat!("stream_keeps_borrowed_slice", ".inc"));

fn main() {
    let bytes = b"some input".to_vec();
    read_after_dropping(bytes);
}
