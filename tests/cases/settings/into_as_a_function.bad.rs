//! Only the type of the collection says what `into` makes.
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

struct Name(Text);

impl From<Text> for Name {
    fn from(text: Text) -> Name {
        Name(text)
    }
}

fn main() {
    let names: Vec<Name> = vec![text()].into_iter().map(Into::into).collect();
    unsafe { dup_string(names[0].0.address().get()) }; //~ overwritten-by-call
}
