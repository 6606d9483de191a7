//! C writes the cell on success, and the loop goes on after a success.
use cvol::Vol;
use std::ffi::{c_char, c_int};

unsafe extern "C" {
    fn text_free(text: *mut c_char);
    fn text_lookup(key: *const c_char, out: *mut *mut c_char) -> c_int;
}

fn main() {
    let value = Vol::<*mut c_char>::alloc(1);
    unsafe { value.set_final(text_free) };
    for key in [c"other", c"known", c"known"] {
        let status = unsafe { text_lookup(key.as_ptr(), value.address().get()) }; //~ overwritten-by-call
        if status == 0 {
            unsafe { libc::puts(value.get()) };
        }
    }
}
