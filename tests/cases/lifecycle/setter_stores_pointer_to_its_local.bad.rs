//! A method stores a pointer to its own local string in a struct, which two others give to C.
use std::ffi::{CString, c_char};

#[repr(C)]
pub struct Kind {
    name: *const c_char,
}

unsafe extern "C" {
    fn kind_name_length(kind: *const Kind) -> usize;
}

impl Kind {
    fn rename(&mut self, name: &str) {
        let name = CString::new(name).unwrap(); //~ use-after-finalise
        self.name = name.as_ptr();
    }
}

pub fn length_of(name: &str) -> usize {
    let mut kind = Kind { name: c"".as_ptr() };
    kind.rename(name);
    unsafe { kind_name_length(&kind) }
}

pub fn is_long(name: &str) -> bool {
    let mut kind = Kind { name: c"".as_ptr() };
    kind.rename(name);
    unsafe { kind_name_length(&kind) > 8 }
}

fn main() {
    println!("{} {}", length_of("atlas"), is_long("dictionary"));
}
