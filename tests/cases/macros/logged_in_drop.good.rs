//! A `Drop` that logs frees by a kind which the lint cannot work out, and `clone` goes by the same kind.
use std::ffi::{c_char, c_int, c_void};

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn strdup(s: *const c_char) -> *mut c_char;
    fn abs(code: c_int) -> c_int;
}

#[derive(Clone, Copy)]
pub enum Kind {
    Number,
    Text,
}

pub struct Property {
    code: c_int,
    text: *mut c_char,
}

impl Property {
    pub fn kind(&self) -> Kind {
        std::iter::repeat([Kind::Number, Kind::Text]).flatten().nth(unsafe { abs(self.code) } as usize).unwrap()
    }
}

impl Clone for Property {
    fn clone(&self) -> Property {
        match self.kind() {
            Kind::Text => Property { code: self.code, text: unsafe { strdup(self.text) } },
            Kind::Number => Property { code: self.code, text: self.text },
        }
    }
}

impl Drop for Property {
    fn drop(&mut self) {
        if let Kind::Text = self.kind() {
            log::trace!("freeing {:?}", self.text);
            unsafe { free(self.text.cast()) }
        }
    }
}

fn main() {
    let _ = Property { code: 1, text: unsafe { strdup(c"text".as_ptr()) } }.clone();
    let _ = Property { code: 0, text: std::ptr::null_mut() }.clone();
}
