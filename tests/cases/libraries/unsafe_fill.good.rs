//! An `unsafe fn` may require an empty owner, so its overwrite is not certain to be a fault.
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

    /// # Safety
    /// The line must be empty.
    pub unsafe fn fill(&mut self) {
        let raw = unsafe { libc::strdup(c"new".as_ptr()) };
        assert!(!raw.is_null());
        self.0 = raw; //~? overwritten-by-assignment possible
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

fn main() {
    other::with(Line::empty(), |mut line| unsafe { line.fill() });
}
