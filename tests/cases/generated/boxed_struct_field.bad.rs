//! A field of an inline struct is overwritten, and its owner is in a `Box`.
use std::ffi::c_char;
#[repr(C)] struct Buffer {
    data: *mut c_char, size: usize
}
unsafe extern "C" {
    fn coin() -> bool;
    fn ext_new() -> *mut c_char;
    fn next_run() -> bool;
    fn text_buffer_destroy(buffer: *mut Buffer);
    fn text_reset(cell: *mut *mut c_char);
    fn text_same(text: *mut c_char) -> *mut c_char;
}
struct Owner1(Buffer);
impl Drop for Owner1 {
    fn drop(&mut self) {
        unsafe {
            text_buffer_destroy(&mut self.0);
        }
    }
}
fn run0(input0: bool, input1: bool, input2: bool) {
    unsafe {
        let mut owner1 = Box::new(Owner1(Buffer{ data: ext_new(), size: 0 }));
        owner1.0.data = text_same(owner1.0.data);
        text_reset(&mut owner1.0.data); //~ FAULT
    }
}
fn main() {
    unsafe {
        while next_run() {
            run0(coin(), coin(), coin());
        }
    }
}
