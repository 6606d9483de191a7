//! `Vol` and the C function arrive through globs and a re-export.
use prelude::*;
use std::ffi::c_char;

mod sys {
    use std::ffi::c_char;
    unsafe extern "C" {
        pub fn text_copy(text: *mut *mut c_char);
    }
}

mod prelude {
    pub use super::sys::text_copy as duplicate;
    pub use cvol::*;
}

fn main() {
    unsafe {
        let text = prelude::Vol::new(libc::strdup(c"word".as_ptr()));
        text.set_final(libc::free);
        duplicate(text.address().get()); //~ overwritten-by-call
    }
}
