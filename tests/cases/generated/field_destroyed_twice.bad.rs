//! A field of a C struct is destroyed in each round of a loop.
use std::ffi::c_char;
#[repr(C)] struct Record {
    tag: i32, name: *mut c_char
}
unsafe extern "C" {
    fn coin() -> bool;
    fn next_run() -> bool;
    fn text_destroy(cell: *mut *mut c_char);
    fn text_record_free(record: *mut Record);
    fn text_record_new() -> *mut Record;
}
struct Owner0(*mut Record);
impl Owner0 {
    fn adopt0(text: *mut c_char) -> Self {
        unsafe {
            let record = text_record_new();
            libc::free((*record).name.cast());
            (*record).name = text;
            Owner0(record)
        }
    }
}
impl Drop for Owner0 {
    fn drop(&mut self) {
        unsafe {
            text_record_free(self.0);
        }
    }
}
fn run0(input0: bool, input1: bool, input2: bool) {
    unsafe {
        let mut owner1 = Owner0::adopt0(libc::strdup(c"some text".as_ptr()));
        for _ in 0..2 {
            text_destroy(&mut (*owner1.0).name); //~ FAULT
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
