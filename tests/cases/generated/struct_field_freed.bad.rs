//! A field of a struct that a contract filled is freed.
use std::ffi::c_char;
use std::ffi::c_int;
#[repr(C)] struct Buffer {
    data: *mut c_char, size: usize
}
unsafe extern "C" {
    fn coin() -> bool;
    fn ext_buffer_destroy(buffer: *mut Buffer);
    fn ext_buffer_init(buffer: *mut Buffer);
    fn ext_new() -> *mut c_char;
    fn ext_try_send(text: *mut c_char) -> c_int;
    fn next_run() -> bool;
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
        ext_buffer_destroy(&mut owner1.0);
        ext_buffer_init(&mut owner1.0);
        if ext_try_send(owner1.0.data) > 0 && (!input0) { //~ FAULT
            owner1.0.data = ext_new();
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
