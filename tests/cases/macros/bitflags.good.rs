//! The flag that says who frees the value is cleared, by a method or by an operator.
use std::ffi::{c_char, c_void};

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn strdup(s: *const c_char) -> *mut c_char;
}

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    struct Mode: u8 {
        /// The text is freed with its holder.
        const OWNED = 1;
        const DIRTY = 1 << 1;
        const _ = !0;
    }
}

struct Holder {
    text: *mut c_char,
    mode: Mode,
}

impl Drop for Holder {
    fn drop(&mut self) {
        if self.mode.contains(Mode::OWNED) {
            unsafe { free(self.text.cast()) }
        }
    }
}

fn main() {
    let mut holder = Holder { text: unsafe { strdup(c"text".as_ptr()) }, mode: Mode::OWNED };
    holder.mode.insert(Mode::DIRTY);
    unsafe { free(holder.text.cast()) };
    holder.mode.remove(Mode::OWNED);

    let mut other = Holder { text: unsafe { strdup(c"text".as_ptr()) }, mode: Mode::OWNED | Mode::DIRTY };
    unsafe { free(other.text.cast()) };
    other.mode &= !Mode::OWNED;

    let mut third = Holder { text: unsafe { strdup(c"text".as_ptr()) }, mode: Mode::OWNED };
    unsafe { free(third.text.cast()) };
    third.mode -= Mode::OWNED;
}
