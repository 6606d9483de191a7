//! A new locale is wrapped in a type that has no Drop.
use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr;

unsafe extern "C" {
    fn newlocale(mask: c_int, name: *const c_char, base: *mut c_void) -> *mut c_void;
    fn toupper_l(c: c_int, locale: *mut c_void) -> c_int;
}

const CHARACTER_CLASSES: c_int = 1;

pub struct Locale { //~| never-finalised
    raw: *mut c_void,
}

impl Locale {
    pub fn load(name: &CStr) -> Option<Locale> {
        let raw = unsafe { newlocale(CHARACTER_CLASSES, name.as_ptr(), ptr::null_mut()) }; //~ never-finalised
        if raw.is_null() { None } else { Some(Locale { raw }) }
    }

    pub fn upper(&self, byte: u8) -> u8 {
        unsafe { toupper_l(byte.into(), self.raw) as u8 }
    }
}

fn main() {
    for byte in *b"abc" {
        let locale = Locale::load(c"C.UTF-8").expect("the locale is installed");
        println!("{}", locale.upper(byte) as char);
    }
}
