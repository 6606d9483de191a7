//! pcap-2.5.0/src/capture/activated/offline.rs:59: a file that is not a capture leaks the stream.

use std::{fs, os::fd::IntoRawFd};

fn main() {
    fs::write("not-a-capture", "plain text").unwrap();
    let fd = fs::File::open("not-a-capture").unwrap().into_raw_fd();
    // SAFETY: the constructor is unsafe because it must be the descriptor's only owner, which it is.
    let capture = unsafe { pcap::Capture::from_raw_fd_with_precision(fd, pcap::Precision::Nano) };
    assert!(capture.is_err());
}
