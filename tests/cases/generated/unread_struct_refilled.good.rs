//! A contract fills and destroys a struct, and a C body then fills a field that nothing has read.
use std::ffi::c_char;
use std::ffi::c_int;
#[repr(C)] struct Buffer {
    data: *mut c_char, size: usize
}
unsafe extern "C" {
    fn coin() -> bool;
    fn ext_buffer_destroy(buffer: *mut Buffer);
    fn ext_buffer_init(buffer: *mut Buffer);
    fn next_run() -> bool;
    fn rounds() -> c_int;
    fn text_buffer_destroy(buffer: *mut Buffer);
    fn text_buffer_init(buffer: *mut Buffer);
}
struct Owner0(Buffer);
impl Drop for Owner0 {
    fn drop(&mut self) {
        unsafe {
            text_buffer_destroy(&mut self.0);
        }
    }
}
fn call_ext_buffer_init0(buffer: *mut Buffer) {
    unsafe {
        ext_buffer_init(buffer)
    }
}
fn run0(input0: bool, input1: bool, input2: bool) {
    unsafe {
        let mut owner1 = Owner0(Buffer{ data: libc::strdup(c"some text".as_ptr()), size: 0 });
        for _ in 0..rounds() {
            ext_buffer_destroy(&mut owner1.0);
            text_buffer_init(&mut owner1.0);
            ext_buffer_destroy(&mut owner1.0);
            call_ext_buffer_init0(&mut owner1.0);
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
