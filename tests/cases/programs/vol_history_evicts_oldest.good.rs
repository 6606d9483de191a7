//! A bounded history drops its oldest line, and the pointer in use is that of the newest.
use cvol::Vol;
use std::collections::VecDeque;
use std::ffi::{CStr, c_char};

const LIMIT: usize = 5;

fn owned(text: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let copy = Vol::new(libc::strdup(text.as_ptr()));
        copy.set_final(libc::free);
        copy
    }
}

fn main() {
    let mut history = VecDeque::new();
    for _ in 0..12 {
        let line = owned(c"ls -l");
        let raw = line.get();
        history.push_back(line);
        if history.len() > LIMIT {
            history.pop_front();
        }
        unsafe { libc::puts(raw) };
    }
}
