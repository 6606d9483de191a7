//! An iterator walks the list by moving the pointer that `Drop` frees.
use std::ffi::c_int;
use std::mem;
use std::ptr;

struct Addresses {
    head: *mut libc::addrinfo,
}

impl Drop for Addresses {
    fn drop(&mut self) {
        unsafe { libc::freeaddrinfo(self.head) }
    }
}

impl Iterator for Addresses {
    type Item = c_int;
    fn next(&mut self) -> Option<c_int> {
        let node = unsafe { self.head.as_ref() }?;
        self.head = node.ai_next; //~ overwritten-by-assignment
        Some(node.ai_socktype)
    }
}

fn main() {
    let hints = libc::addrinfo { ai_flags: libc::AI_NUMERICHOST, ai_family: libc::AF_INET, ..unsafe { mem::zeroed() } };
    let mut head = ptr::null_mut();
    assert_eq!(unsafe { libc::getaddrinfo(c"127.0.0.1".as_ptr(), ptr::null(), &hints, &mut head) }, 0);
    assert!(Addresses { head }.count() > 0);
}
