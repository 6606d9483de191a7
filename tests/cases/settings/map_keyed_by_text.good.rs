//! Each text finds its own entry.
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
    all.insert("kept".to_string(), text());
    all.insert("bare".to_string(), Vol::new(c"b".as_ptr().cast_mut()));
    unsafe {
        dup_string(all["bare"].address().get());
        libc::free(all["bare"].get().cast());
    }
}
