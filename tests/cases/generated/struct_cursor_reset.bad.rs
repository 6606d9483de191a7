//! The field that is set to null is not the one that the destructor frees.
use std::ffi::c_char;
use std::ptr;

#[repr(C)]
struct Buffer {
    data: *mut c_char,
    cursor: *mut c_char,
}

unsafe extern "C" {
    fn ext_buffer_destroy(buffer: *mut Buffer);
    fn ext_buffer_init(buffer: *mut Buffer);
}

struct Owner(Buffer);

impl Drop for Owner {
    fn drop(&mut self) {
        unsafe { ext_buffer_destroy(&mut self.0) }
    }
}

fn main() {
    let mut owner = Owner(Buffer { data: ptr::null_mut(), cursor: ptr::null_mut() });
    for _ in 0..2 {
        unsafe { ext_buffer_init(&mut owner.0) }; //~ overwritten-by-call
        owner.0.cursor = ptr::null_mut();
    }
}
