//! A lent pointer goes into the variant that `Drop` frees.
use std::ffi::c_char;

enum Name {
    Allocated(*mut c_char),
    Lent(*mut c_char),
}

impl Drop for Name {
    fn drop(&mut self) {
        if let Name::Allocated(raw) = *self {
            unsafe { libc::free(raw.cast()) }
        }
    }
}

fn main() {
    let _made = Name::Allocated(unsafe { libc::strdup(c"made".as_ptr()) });
    let path = unsafe { libc::getenv(c"PATH".as_ptr()) };
    let _found = Name::Allocated(path); //~ finalises-unowned
}
