//! The keys are computed, so the entry is a guess.
use cvol::Vol;
use std::collections::HashMap;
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
    let mut all = HashMap::new();
    for number in 0..3 {
        all.insert(format!("k{number}"), text());
    }
    unsafe { dup_string(all["k1"].address().get()) }; //~ overwritten-by-call possible
}
