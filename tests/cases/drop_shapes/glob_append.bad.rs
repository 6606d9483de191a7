//! A second `glob` lacks `GLOB_APPEND`.
use libc::*;
use std::mem;

struct Matches(glob_t);

impl Drop for Matches {
    fn drop(&mut self) {
        unsafe { globfree(&mut self.0) }
    }
}

fn main() {
    unsafe {
        let mut matches = Matches(mem::zeroed());
        glob(c"/dev/null".as_ptr(), GLOB_NOSORT, None, &mut matches.0);
        glob(c"/dev/zero".as_ptr(), GLOB_NOSORT, None, &mut matches.0); //~ overwritten-by-call
    }
}
