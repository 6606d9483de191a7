//! A closure takes a time limit by reference and returns its address, which C then reads.
//! Also run optimised.
use std::ffi::{c_int, c_long, c_ulong, c_void};
use std::hint::black_box;
use std::ptr;

unsafe extern "C" {
    fn ppoll(fds: *mut c_void, count: c_ulong, limit: *const Timespec, mask: *const c_void) -> c_int;
}

#[repr(C)]
#[derive(Clone, Copy)]
struct Timespec {
    seconds: c_long,
    nanoseconds: c_long,
}

fn wait(limit: Option<Timespec>) -> c_int {
    let address = limit.as_ref().map_or(ptr::null(), |time| time as *const Timespec);
    if address.is_null() {
        return -1;
    }
    unsafe { ppoll(ptr::null_mut(), 0, address, ptr::null()) }
}

fn main() {
    let limit = Timespec { seconds: 0, nanoseconds: 1000 };
    assert_eq!(wait(black_box(Some(limit))), 0);
}
