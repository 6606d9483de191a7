//! Jobs wait in a `BinaryHeap`, and C rewrites the finalised command of each one that is popped.
use cvol::Vol;
use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::ffi::{CStr, c_char, c_int};

unsafe extern "C" {
    fn asprintf(out: *mut *mut c_char, format: *const c_char, ...) -> c_int;
}

struct Job {
    priority: u8,
    command: Vol<*mut c_char>,
}

impl Ord for Job {
    fn cmp(&self, other: &Self) -> Ordering {
        self.priority.cmp(&other.priority)
    }
}

impl PartialOrd for Job {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Job {
    fn eq(&self, other: &Self) -> bool {
        self.priority == other.priority
    }
}

impl Eq for Job {}

fn owned(text: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let copy = Vol::new(libc::strdup(text.as_ptr()));
        copy.set_final(libc::free);
        copy
    }
}

fn main() {
    let mut queue = BinaryHeap::new();
    for (priority, command) in [(2, c"make"), (9, c"sync"), (4, c"backup")] {
        queue.push(Job { priority, command: owned(command) });
    }
    while let Some(Job { command, .. }) = queue.pop() {
        unsafe {
            asprintf(command.address().get(), c"nice %s".as_ptr(), command.get()); //~ overwritten-by-call possible
            libc::puts(command.get());
        }
    }
}
