//! A reference points at one of two empty volatiles.
use cvol::Vol;
use std::ffi::c_char;

unsafe extern "C" {
    fn text_free(text: *mut c_char);
    fn text_fill(out: *mut *mut c_char);
}

fn verbose() -> bool {
    std::env::args().count() == 1
}

fn main() {
    unsafe {
        let first = Vol::<*mut c_char>::alloc(1);
        let second = Vol::<*mut c_char>::alloc(1);
        first.set_final(text_free);
        second.set_final(text_free);
        let target = if verbose() { &first } else { &second };
        text_fill(target.address().get());
    }
}
