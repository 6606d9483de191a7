//! An unknown function gets the address of a copy.
use cvol::Vol;
use std::ffi::c_char;

unsafe extern "C" {
    fn kv_describe(out: *mut *mut c_char);
}

fn main() {
    unsafe {
        let text = Vol::new(libc::strdup(c"word".as_ptr()));
        text.set_final(libc::free);
        let copy = text.copy();
        kv_describe(copy.address().get());
        copy.set_final(libc::free);
    }
}
