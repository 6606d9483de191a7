//! C closes a descriptor that an `OwnedFd` still holds.
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};

fn shut(fd: OwnedFd) -> bool {
    unsafe { libc::close(fd.as_raw_fd()) == 0 } //~ double-finalise
}

fn main() {
    let fd = unsafe { OwnedFd::from_raw_fd(libc::open(c"/dev/null".as_ptr(), libc::O_RDONLY)) };
    assert!(shut(fd));
}
