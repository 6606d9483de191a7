//! The iterator is not modelled, but its closure shows what it makes.
use cvol::Vol;
use std::ffi::c_char;

unsafe extern "C" {
    fn dup_string(text: *mut *mut c_char);
}

type Text = Vol<*mut c_char>;

fn text() -> Text {
    unsafe {
        let made = Vol::new(libc::strdup(c"a".as_ptr()));
        made.set_final(libc::free);
        made
    }
}

fn main() {
    let words: Vec<_> = "a,b".split(',').map(|_| text()).collect();
    for word in &words {
        unsafe { dup_string(word.address().get()) }; //~ overwritten-by-call
    }
}
