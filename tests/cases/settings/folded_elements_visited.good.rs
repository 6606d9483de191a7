//! What a loop does to every element holds for the folded ones too.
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
    for each in &all {
        each.clear_final();
    }
    let old = all[60].get();
    unsafe {
        dup_string(all[60].address().get());
        libc::free(all[60].get().cast());
        all[60].set(old);
    }
    for each in &all {
        unsafe { each.set_final(libc::free) };
    }
}
