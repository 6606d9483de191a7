//! Drop frees the key but not the value.
use std::ffi::{CStr, c_char, c_void};

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn strdup(s: *const c_char) -> *mut c_char;
    fn strlen(s: *const c_char) -> usize;
}

pub struct Setting {
    key: *mut c_char,
    value: *mut c_char,
}

impl Setting {
    pub fn new(key: &CStr, value: &CStr) -> Setting {
        Setting {
            key: unsafe { strdup(key.as_ptr()) },
            value: unsafe { strdup(value.as_ptr()) }, //~ never-finalised
        }
    }

    pub fn width(&self) -> usize {
        unsafe { strlen(self.key) + 1 + strlen(self.value) }
    }
}

impl Drop for Setting {
    fn drop(&mut self) { //~| never-finalised
        unsafe { free(self.key.cast()) };
    }
}

fn main() {
    for value in [c"red", c"green"] {
        println!("{}", Setting::new(c"colour", value).width());
    }
}
