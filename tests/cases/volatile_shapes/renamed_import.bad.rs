//! `Vol` is renamed, aliased, and its methods are called by path.
use cvol::Vol as Handle;
use std::ffi::c_char;

unsafe extern "C" {
    fn text_new(value: *const c_char) -> *mut c_char;
    fn text_free(text: *mut c_char);
    fn text_copy(text: *mut *mut c_char);
}

type Text = Handle<*mut c_char>;

fn main() {
    unsafe {
        let text = Text::new(text_new(c"word".as_ptr()));
        Handle::set_final(&text, text_free);
        text_copy(<Text>::address(&text).get()); //~ overwritten-by-call
    }
}
