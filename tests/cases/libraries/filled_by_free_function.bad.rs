//! The constructor leaves the owner empty, and only a free function fills it. A second call leaks.
use std::ffi::c_char;
use std::ptr;
use std::sync::Mutex;

struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

pub struct Page {
    title: Text,
}

impl Page {
    pub fn new() -> Page {
        Page { title: Text(ptr::null_mut()) }
    }
}

pub fn retitle(page: &Mutex<Page>) {
    page.lock().unwrap().title.0 = unsafe { libc::strdup(c"title".as_ptr()) }; //~ overwritten-by-assignment
}

fn main() {
    other::with(Mutex::new(Page::new()), |page| {
        retitle(&page);
        retitle(&page);
    });
}
