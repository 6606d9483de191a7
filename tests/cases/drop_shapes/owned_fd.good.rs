//! `into_raw_fd` gives the descriptor up before C closes it.
use std::os::fd::{FromRawFd, IntoRawFd, OwnedFd};

fn shut(fd: OwnedFd) -> bool {
    unsafe { libc::close(fd.into_raw_fd()) == 0 }
}

fn main() {
    let fd = unsafe { OwnedFd::from_raw_fd(libc::open(c"/dev/null".as_ptr(), libc::O_RDONLY)) };
    assert!(shut(fd));
}
