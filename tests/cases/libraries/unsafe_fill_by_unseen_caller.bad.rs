//! Nothing in the code says whether the `unsafe fn` or its caller has to free the old value.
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
        self.0 = raw; //~ overwritten-by-assignment possible
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

fn main() {
    other::with(Line::new(), |mut line| unsafe { line.fill() });
}
