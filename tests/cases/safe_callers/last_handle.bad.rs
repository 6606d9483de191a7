//! The caller may pass the last `Rc`, and then nothing keeps the text alive.
use std::ffi::{CString, c_char};
use std::rc::Rc;

unsafe extern "C" {
    fn strlen(text: *const c_char) -> usize;
}

pub fn length(text: Rc<CString>) -> usize {
    let raw = text.as_ptr();
    drop(text);
    unsafe { strlen(raw) } //~ use-after-finalise
}

fn main() {
    println!("{}", length(Rc::new(CString::new("one").unwrap()))); //~| use-after-finalise
}
