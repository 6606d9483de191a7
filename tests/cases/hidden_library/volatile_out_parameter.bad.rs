//! An unknown function gets the address of a live volatile.
use cvol::Vol;
use std::ffi::c_char;

unsafe extern "C" {
    fn kv_describe(out: *mut *mut c_char);
}

fn main() {
    unsafe {
        let text = Vol::new(libc::strdup(c"word".as_ptr()));
        text.set_final(libc::free);
        kv_describe(text.address().get()); //~ overwritten-by-call possible
    }
}
