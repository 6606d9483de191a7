//! A `Drop` frees only if a field of the C struct says so, and the pointer moves to another owner.
use std::ffi::c_void;

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn malloc(n: usize) -> *mut c_void;
}

#[repr(C)]
struct RawBrush {
    // The sanitizer overwrites the first bytes of a freed block.
    bristles: [usize; 2],
    kind: u16,
}

struct Brush(*mut RawBrush);

impl Drop for Brush {
    fn drop(&mut self) {
        unsafe {
            if (*self.0).kind == 7 {
                free(self.0.cast());
            }
        }
    }
}

fn main() {
    let raw = unsafe { malloc(24) } as *mut RawBrush;
    unsafe { (*raw).kind = 7 };
    let first = Brush(raw);
    let _second = Brush(std::mem::ManuallyDrop::new(first).0);
}
