//! Addresses of temporaries that are promoted, extended by a let, or used within their statement.
//! Also run optimised.
use std::ffi::{c_int, c_long};
use std::hint::black_box;
use std::ptr;

unsafe extern "C" {
    fn nanosleep(wanted: *const Timespec, left: *mut Timespec) -> c_int;
}

#[repr(C)]
struct Timespec {
    seconds: c_long,
    nanoseconds: c_long,
}

fn micros(count: c_long) -> Timespec {
    Timespec { seconds: 0, nanoseconds: count * 1000 }
}

fn main() {
    let count = black_box(5);
    let promoted: *const Timespec = match count {
        0 => &Timespec { seconds: 0, nanoseconds: 0 },
        _ => &Timespec { seconds: 0, nanoseconds: 500 },
    };
    let extended = &micros(count) as *const Timespec;
    let branched: *const Timespec = if count > 1 { &micros(count) } else { &micros(1) };
    unsafe {
        assert_eq!(nanosleep(promoted, ptr::null_mut()), 0);
        assert_eq!(nanosleep(extended, ptr::null_mut()), 0);
        assert_eq!(nanosleep(branched, ptr::null_mut()), 0);
        assert_eq!(nanosleep(&micros(count), ptr::null_mut()), 0);
    }
}
