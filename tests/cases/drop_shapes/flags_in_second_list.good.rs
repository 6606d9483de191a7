//! One list holds the pointers, and another says which of them are owned.
use std::ffi::{CStr, CString, c_char};

#[derive(Default)]
pub struct Arguments {
    texts: Vec<*const c_char>,
    is_owned: Vec<bool>,
}

impl Arguments {
    pub fn lend(&mut self, text: &'static CStr) {
        self.texts.push(text.as_ptr());
        self.is_owned.push(false);
    }

    pub fn give(&mut self, text: CString) {
        self.texts.push(text.into_raw());
        self.is_owned.push(true);
    }
}

impl Drop for Arguments {
    fn drop(&mut self) {
        for (text, is_owned) in self.texts.iter().zip(self.is_owned.iter()) {
            if *is_owned {
                drop(unsafe { CString::from_raw(text.cast_mut()) });
            }
        }
    }
}

fn main() {
    let mut arguments = Arguments::default();
    arguments.lend(c"lent");
    arguments.give(c"given".to_owned());
}
