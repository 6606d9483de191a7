//! A closure that fills a captured volatile is called twice.
use cvol::Vol;
use std::ffi::c_char;

unsafe extern "C" {
    fn text_free(text: *mut c_char);
    fn text_fill(out: *mut *mut c_char);
}

fn main() {
    let text = Vol::<*mut c_char>::alloc(1);
    unsafe { text.set_final(text_free) };
    let fill = || unsafe { text_fill(text.address().get()) }; //~| overwritten-by-call
    fill();
    fill(); //~ overwritten-by-call
}
