//! A literal is stored for a while, and the cell is nulled before it dies.
use cvol::Vol;
use std::ffi::c_char;
use std::ptr;

unsafe extern "C" {
    fn text_free(text: *mut c_char);
}

fn main() {
    unsafe {
        let name = Vol::<*mut c_char>::alloc(1);
        name.set_final(text_free);
        name.set(c"anonymous".as_ptr().cast_mut());
        libc::puts(name.get());
        name.set(ptr::null_mut());
    }
}
