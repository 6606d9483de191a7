//! An offset of zero is the finalised cell itself.
use cvol::Vol;
use std::ffi::c_char;

unsafe extern "C" {
    fn text_new(value: *const c_char) -> *mut c_char;
    fn text_free(text: *mut c_char);
    fn text_fill(out: *mut *mut c_char);
}

fn main() {
    unsafe {
        let slots = Vol::<*mut c_char>::alloc(4);
        slots.set(text_new(c"word".as_ptr()));
        slots.set_final(text_free);
        text_fill(slots.offset(0).address().get()); //~ overwritten-by-call
    }
}
