//! C hands out a static buffer and a literal, and each is finalised.
use cvol::Vol;
use std::ffi::c_char;

unsafe extern "C" {
    fn default_name(out: *mut *mut c_char);
    fn fixed_name(out: *mut *mut c_char);
}

fn main() {
    unsafe {
        let (first, second) = (Vol::new(std::ptr::null_mut()), Vol::new(std::ptr::null_mut()));
        default_name(first.address().get());
        first.set_final(libc::free); //~ finalises-unowned
        fixed_name(second.address().get());
        second.set_final(libc::free); //~ finalises-unowned
    }
}
