//! The flagged owner has no constructor. The struct that holds it has one, which sets the flag.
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

struct Spare(*mut c_char);

impl Drop for Spare {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

pub struct Page {
    title: Option<Text>,
}

impl Page {
    pub fn new() -> Page {
        Page { title: Some(Text { raw: unsafe { libc::strdup(c"text".as_ptr()) }, is_owned: true }) }
    }
}

pub fn retitle(pages: Vec<Page>) {
    for mut page in pages {
        if let Some(title) = &mut page.title {
            let (mut new, old) = (Spare(unsafe { libc::strdup(c"new".as_ptr()) }), title.raw);
            title.raw = new.0;
            new.0 = old;
        }
    }
}

fn main() {
    other::with(vec![Page::new(), Page::new()], |pages| retitle(pages));
}
