//! The function is that of an associated type of a type argument.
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

trait Make {
    fn make() -> Self;
}

impl Make for Text {
    fn make() -> Text {
        text()
    }
}

trait Store {
    type Item: Make;
}

struct Texts;

impl Store for Texts {
    type Item = Text;
}

fn build<S: Store>() -> S::Item {
    S::Item::make()
}

fn main() {
    let made = build::<Texts>();
    unsafe { dup_string(made.address().get()) }; //~ overwritten-by-call
}
