//! An error branch closes a stream and then falls through to the common close.
use std::ffi::{CStr, c_char, c_int};

pub enum File {}

unsafe extern "C" {
    fn fopen(path: *const c_char, mode: *const c_char) -> *mut File;
    fn fgetc(file: *mut File) -> c_int;
    fn fclose(file: *mut File) -> c_int;
}

fn first_byte(path: &CStr) -> Option<u8> {
    let file = unsafe { fopen(path.as_ptr(), c"r".as_ptr()) };
    if file.is_null() {
        return None;
    }
    let byte = unsafe { fgetc(file) };
    if byte < 0 {
        eprintln!("{path:?} is empty");
        unsafe { fclose(file) }; //~| double-finalise
    }
    unsafe { fclose(file) }; //~ double-finalise
    u8::try_from(byte).ok()
}

fn main() {
    println!("{:?}", first_byte(c"/dev/zero"));
    println!("{:?}", first_byte(c"/dev/null"));
}
