//! No constructor clears the flag, so the owners in a caller's `Vec` free what is swapped into them.
use std::ffi::c_char;

struct Text {
    raw: *mut c_char,
    is_owned: bool,
}

impl Drop for Text {
    fn drop(&mut self) {
        if self.is_owned {
            unsafe { libc::free(self.raw.cast()) }
        }
    }
}

fn text() -> Text {
    Text { raw: unsafe { libc::strdup(c"text".as_ptr()) }, is_owned: true }
}

pub struct Page {
    title: Option<Text>,
}

impl Page {
    pub fn new() -> Page {
        Page { title: Some(text()) }
    }
}

pub fn retitle(pages: Vec<Page>) {
    for mut page in pages {
        if let Some(title) = &mut page.title {
            let (mut new, old) = (text(), title.raw);
            title.raw = new.raw;
            new.raw = old;
        }
    }
}

fn main() {
    other::with(vec![Page::new(), Page::new()], |pages| retitle(pages));
}
