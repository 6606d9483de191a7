//! A descriptor is given up to its next owner.
use cvol::Vol;
use std::os::fd::{FromRawFd, OwnedFd};

fn main() {
    unsafe {
        let file = Vol::new(libc::open(c"/dev/null".as_ptr(), libc::O_RDONLY));
        assert!(file.get() >= 0);
        file.set_final_by_value(libc::close);
        let owned = OwnedFd::from_raw_fd(file.into_raw());
        drop(owned);
    }
}
