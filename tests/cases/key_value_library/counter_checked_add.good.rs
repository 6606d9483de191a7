//! Only the first call fills the cell, as a counter tells.
use std::ffi::{c_char, c_int};
use std::ptr::null_mut;
unsafe extern "C" {
    fn asprintf(s: *mut *mut c_char, f: *const c_char, ...) -> c_int;
}
pub struct Slot {
    p: *mut c_char,
    uses: u64,
}
impl Drop for Slot {
    fn drop(&mut self) {
        unsafe { libc::free(self.p.cast()) }
    }
}
impl Slot {
    pub fn new() -> Self {
        Slot { p: null_mut(), uses: 0 }
    }
    pub fn touch(&mut self) {
        self.uses = self.uses.checked_add(1).unwrap();
        if self.uses == 1 {
            unsafe { asprintf(&mut self.p, c"x".as_ptr()) };
        }
    }
}
fn main() {
    let mut s = Slot::new();
    s.touch();
    s.touch();
}
