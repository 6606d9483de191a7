//! A C body makes a value only when it returns 0, and that status is tested in a way that is not followed.
use std::ffi::{c_char, c_int};
use std::ptr;

unsafe extern "C" {
    fn slot_open(size: c_int, out: *mut *mut c_char) -> c_int;
    fn slot_free(slot: *mut c_char);
}

pub fn probe(size: c_int) -> Result<(), std::num::TryFromIntError> {
    let mut slot = ptr::null_mut();
    u8::try_from(unsafe { slot_open(size, &mut slot) })?;
    unsafe { slot_free(slot) };
    Ok(())
}

fn main() {
    assert!(probe(8).is_ok() && probe(0).is_err());
}
