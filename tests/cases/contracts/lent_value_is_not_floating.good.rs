//! A value that is lent has an owner, so sinking it always adds a reference.
use std::ffi::c_void;

unsafe extern "C" {
    fn counted_shared() -> *mut c_void;
    fn counted_sink(counted: *mut c_void) -> *mut c_void;
    fn counted_unref(counted: *mut c_void);
}

struct Counted(*mut c_void);

impl Drop for Counted {
    fn drop(&mut self) {
        unsafe { counted_unref(self.0) }
    }
}

fn main() {
    for _ in 0..2 {
        let _counted = Counted(unsafe { counted_sink(counted_shared()) });
    }
}
