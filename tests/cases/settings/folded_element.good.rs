//! One index finds the same folded element twice.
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
    let all: Vec<Text> = (0..80).map(|_| text()).collect();
    let old = all[60].get();
    unsafe {
        dup_string(all[60].address().get());
        libc::free(old.cast());
    }
}
