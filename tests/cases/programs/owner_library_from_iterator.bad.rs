//! A library with no caller: `FromIterator` takes the pointers out of the caller's owners and lets those drop.
use std::ffi::{CStr, c_char};

pub struct Text(*mut c_char);

impl Text {
    pub fn new(text: &CStr) -> Text {
        Text(unsafe { libc::strdup(text.as_ptr()) })
    }

    fn as_ptr(&self) -> *mut c_char {
        self.0
    }
}

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

pub struct Argv {
    items: Vec<*mut c_char>,
}

impl Drop for Argv {
    fn drop(&mut self) {
        for &item in &self.items {
            unsafe { libc::free(item.cast()) };
        }
    }
}

impl FromIterator<Text> for Argv {
    fn from_iter<I: IntoIterator<Item = Text>>(words: I) -> Argv {
        let mut items: Vec<_> = words.into_iter().map(|word| word.as_ptr()).collect(); //~ FAULT
        items.push(std::ptr::null_mut());
        Argv { items }
    }
}

include!(concat!("owner_library_from_iterator", ".inc"));
