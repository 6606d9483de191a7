//! The fault is in a closure that only the safe caller runs.
use std::ffi::{CString, c_char};

unsafe extern "C" {
    fn strlen(text: *const c_char) -> usize;
}

pub fn measure() -> impl Fn() -> usize {
    || {
        let text = CString::new("one").unwrap();
        let raw = text.as_ptr();
        drop(text);
        unsafe { strlen(raw) } //~ use-after-finalise
    }
}

fn main() {
    println!("{}", measure()());
}
