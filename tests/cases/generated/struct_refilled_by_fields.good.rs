//! A contract destroys a struct, and a C body fills its fields again.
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
    fn text_buffer_init(buffer: *mut Buffer);
}
struct Owner1(Buffer);
impl Drop for Owner1 {
    fn drop(&mut self) {
        unsafe {
            ext_buffer_destroy(&mut self.0);
        }
    }
}
fn run0(input0: bool, input1: bool, input2: bool) {
    unsafe {
        let mut owner1 = Owner1(Buffer{ data: libc::strdup(c"some text".as_ptr()), size: 0 });
        text_buffer_destroy(&mut owner1.0);
        ext_buffer_init(&mut owner1.0);
        ext_buffer_destroy(&mut owner1.0);
        text_buffer_init(&mut owner1.0);
    }
}
fn main() {
    unsafe {
        while next_run() {
            run0(coin(), coin(), coin());
        }
    }
}
