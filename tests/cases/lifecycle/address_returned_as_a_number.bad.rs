//! A helper returns a string's address as a number, so the leak is its caller's. One that returns a length keeps the blame.
use std::ffi::CString;

fn handle(text: CString) -> usize {
    text.into_raw() as usize
}

fn length(text: CString) -> usize {
    unsafe { libc::strlen(text.into_raw()) } //~ never-finalised
}

fn main() {
    for word in [c"hello", c"again"] {
        let address = handle(word.to_owned()); //~ never-finalised
        println!("{}", unsafe { libc::strlen(address as *const _) });
        println!("{}", length(word.to_owned()));
    }
}
