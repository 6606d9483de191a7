//! An element of a vector that `Drop` frees in a loop is assigned.
use std::ffi::{CStr, c_char};

struct Arguments(Vec<*mut c_char>);

impl Drop for Arguments {
    fn drop(&mut self) {
        for &argument in &self.0 {
            unsafe { libc::free(argument.cast()) }
        }
    }
}

impl Arguments {
    pub fn push(&mut self, text: &CStr) {
        self.0.push(unsafe { libc::strdup(text.as_ptr()) });
    }

    pub fn set(&mut self, index: usize, text: &CStr) {
        self.0[index] = unsafe { libc::strdup(text.as_ptr()) }; //~ overwritten-by-assignment
    }
}

fn main() {
    let mut arguments = Arguments(Vec::new());
    arguments.push(c"ls");
    arguments.push(c"-l");
    arguments.set(0, c"dir");
}
