//! An iterator walks the list with a second pointer.
use std::ffi::c_int;
use std::mem;
use std::ptr;

struct Addresses {
    head: *mut libc::addrinfo,
    cursor: *mut libc::addrinfo,
}

impl Drop for Addresses {
    fn drop(&mut self) {
        unsafe { libc::freeaddrinfo(self.head) }
    }
}

impl Iterator for Addresses {
    type Item = c_int;
    fn next(&mut self) -> Option<c_int> {
        let node = unsafe { self.cursor.as_ref() }?;
        self.cursor = node.ai_next;
        Some(node.ai_socktype)
    }
}

fn main() {
    let hints = libc::addrinfo { ai_flags: libc::AI_NUMERICHOST, ai_family: libc::AF_INET, ..unsafe { mem::zeroed() } };
    let mut head = ptr::null_mut();
    assert_eq!(unsafe { libc::getaddrinfo(c"127.0.0.1".as_ptr(), ptr::null(), &hints, &mut head) }, 0);
    assert!(Addresses { head, cursor: head }.count() > 0);
}
