//! `Drop` frees what is left in a queue.
use std::collections::VecDeque;
use std::ffi::c_char;

struct Lines(VecDeque<*mut c_char>);

impl Drop for Lines {
    fn drop(&mut self) {
        while let Some(line) = self.0.pop_front() {
            unsafe { libc::free(line.cast()) }
        }
    }
}

fn main() {
    let mut lines = Lines(VecDeque::new());
    lines.0.push_back(unsafe { libc::strdup(c"first".as_ptr()) });
    lines.0.push_back(unsafe { libc::strdup(c"second".as_ptr()) });
    unsafe { libc::free(lines.0.pop_front().unwrap().cast()) };
}
