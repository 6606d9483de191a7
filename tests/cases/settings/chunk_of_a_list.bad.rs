//! A chunk is a view of its list.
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
    let all = vec![text(), text()];
    for pair in all.chunks(2) {
        unsafe { dup_string(pair[1].address().get()) }; //~ overwritten-by-call
    }
}
