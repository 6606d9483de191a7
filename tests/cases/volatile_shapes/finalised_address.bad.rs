//! The finaliser is set on the address of the cell, which is the runtime's storage.
use cvol::Vol;
use std::ffi::c_char;

fn main() {
    unsafe {
        let at = Vol::<*mut c_char>::alloc(1).address();
        at.set_final(libc::free); //~ finalises-unowned
    }
}
