//! Each item that an iterator lends is dropped by the caller, with the value that was swapped into it.
use std::ffi::c_char;

struct Text {
    raw: *mut c_char,
}

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.raw.cast()) }
    }
}

fn text() -> Text {
    Text { raw: unsafe { libc::strdup(c"text".as_ptr()) } }
}

pub struct Page {
    title: Option<Text>,
}

impl Page {
    pub fn new() -> Page {
        Page { title: Some(text()) }
    }
}

pub fn retitle<'a>(pages: impl IntoIterator<Item = &'a mut Page>) {
    for page in pages {
        if let Some(title) = &mut page.title {
            let (mut new, old) = (text(), title.raw);
            title.raw = new.raw;
            new.raw = old;
        }
    }
}

fn main() {
    other::with([Page::new(), Page::new()], |mut pages| retitle(&mut pages));
}
