//! A value is swapped into a C struct, where C overwrites it.
use std::ffi::c_char;
#[repr(C)] struct Record {
    tag: i32, name: *mut c_char
}
unsafe extern "C" {
    fn coin() -> bool;
    fn next_run() -> bool;
    fn text_maybe_fill(cell: *mut *mut c_char);
    fn text_record_free(record: *mut Record);
    fn text_record_new() -> *mut Record;
}
struct Owner0(*mut c_char);
impl Drop for Owner0 {
    fn drop(&mut self) {
        unsafe {
            libc::free(self.0.cast());
        }
    }
}
struct Owner1(*mut Record);
impl Owner1 {
    fn adopt0(text: *mut c_char) -> Self {
        unsafe {
            let record = text_record_new();
            libc::free((*record).name.cast());
            (*record).name = text;
            Owner1(record)
        }
    }
}
impl Drop for Owner1 {
    fn drop(&mut self) {
        unsafe {
            text_record_free(self.0);
        }
    }
}
fn run0(input0: bool, input1: bool, input2: bool) {
    unsafe {
        let mut owner1 = Owner0(libc::strdup(c"some text".as_ptr()));
        let mut owner2 = Owner1::adopt0(libc::strdup(c"some text".as_ptr()));
        let p3 = (*owner2.0).name;
        (*owner2.0).name = owner1.0;
        owner1.0 = p3;
        text_maybe_fill(&mut (*owner2.0).name); //~ FAULT
    }
}
fn main() {
    unsafe {
        while next_run() {
            run0(coin(), coin(), coin());
        }
    }
}
