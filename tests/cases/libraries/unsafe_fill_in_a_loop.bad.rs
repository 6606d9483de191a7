//! The second round overwrites what the first has made, whatever the caller passes.
use std::ffi::c_char;
use std::ptr;

pub struct Line(*mut c_char);

impl Line {
    pub fn empty() -> Line {
        Line(ptr::null_mut())
    }

    pub fn new() -> Line {
        let raw = unsafe { libc::strdup(c"old".as_ptr()) };
        assert!(!raw.is_null());
        Line(raw)
    }

    pub unsafe fn fill(&mut self, rounds: usize) {
        for _ in 0..rounds {
            self.0 = unsafe { libc::strdup(c"new".as_ptr()) }; //~ overwritten-by-assignment
        }
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

fn main() {
    other::with(Line::empty(), |mut line| unsafe { line.fill(2) });
}
