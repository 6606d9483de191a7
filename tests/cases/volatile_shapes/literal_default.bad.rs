//! A literal is stored as the default of an empty finalised cell.
use cvol::Vol;
use std::ffi::c_char;

unsafe extern "C" {
    fn text_free(text: *mut c_char);
}

fn main() {
    unsafe {
        let name = Vol::<*mut c_char>::alloc(1);
        name.set_final(text_free);
        name.set(c"anonymous".as_ptr().cast_mut()); //~ finalises-unowned
        libc::puts(name.get());
    }
}
