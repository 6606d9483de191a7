//! A field is an owner in one configuration and a plain pointer in the other.
use std::ffi::{CStr, CString, c_char};

#[cfg(windows)]
pub struct Name(CString);
#[cfg(not(windows))]
pub struct Name(*const c_char);

impl Name {
    #[cfg(windows)]
    pub fn length(&self) -> usize {
        self.0.to_bytes().len()
    }

    #[cfg(not(windows))]
    pub fn length(&self) -> usize {
        unsafe { CStr::from_ptr(self.0).to_str().unwrap().len() }
    }
}

fn main() {
    let text = CString::new("name").unwrap();
    assert_eq!(Name(text.as_ptr()).length(), 4);
}
