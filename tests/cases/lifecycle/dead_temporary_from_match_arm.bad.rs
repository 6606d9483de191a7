//! A match arm yields the address of a temporary, and C reads it after the arm has ended.
//! Also run optimised.
use std::ffi::{c_int, c_long, c_ulong, c_void};
use std::hint::black_box;
use std::ptr;

unsafe extern "C" {
    fn ppoll(fds: *mut c_void, count: c_ulong, limit: *const Timespec, mask: *const c_void) -> c_int;
}

#[repr(C)]
struct Timespec {
    seconds: c_long,
    nanoseconds: c_long,
}

impl Timespec {
    fn raw(&self) -> *const Timespec {
        self
    }
}

fn timespec(millis: c_long) -> Timespec {
    Timespec { seconds: millis / 1000, nanoseconds: millis % 1000 * 1_000_000 }
}

#[inline(never)]
fn pause(millis: Option<c_long>) -> bool {
    let limit = match millis {
        Some(millis) => timespec(millis).raw(), //~ use-after-finalise
        None => ptr::null(),
    };
    unsafe { ppoll(ptr::null_mut(), 0, limit, ptr::null()) == 0 }
}

fn main() {
    assert!(pause(black_box(Some(2))));
}
