//! A field of a struct that a contract filled is cleared through a copy.
use std::ffi::c_char;
#[repr(C)] struct Buffer {
    data: *mut c_char, size: usize
}
unsafe extern "C" {
    fn coin() -> bool;
    fn ext_buffer_destroy(buffer: *mut Buffer);
    fn ext_buffer_init(buffer: *mut Buffer);
    fn next_run() -> bool;
    fn text_buffer_destroy(buffer: *mut Buffer);
    fn text_clear(cell: *mut *mut c_char);
}
struct Owner0(Buffer);
impl Drop for Owner0 {
    fn drop(&mut self) {
        unsafe {
            ext_buffer_destroy(&mut self.0);
        }
    }
}
fn run0(input0: bool, input1: bool, input2: bool) {
    unsafe {
        let mut owner1 = Owner0(Buffer{ data: libc::strdup(c"some text".as_ptr()), size: 0 });
        for _ in 0..2 {
            text_buffer_destroy(&mut owner1.0);
            ext_buffer_init(&mut owner1.0);
            let mut p3 = owner1.0.data;
            text_clear(&mut p3);
            owner1.0.data = p3;
        }
    }
}
fn main() {
    unsafe {
        while next_run() {
            run0(coin(), coin(), coin());
        }
    }
}
