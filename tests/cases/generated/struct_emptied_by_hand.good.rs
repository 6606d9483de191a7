//! What C put in the struct is taken out, so filling it again loses nothing.
use std::ffi::c_char;
use std::ptr;

#[repr(C)]
struct Buffer {
    data: *mut c_char,
    size: usize,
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
    let mut owner = Owner(Buffer { data: ptr::null_mut(), size: 0 });
    for _ in 0..2 {
        unsafe { ext_buffer_init(&mut owner.0) };
        let _taken = Owner(Buffer { data: owner.0.data, size: 0 });
        owner.0.data = ptr::null_mut();
    }
}
