//! A function that is told a buffer's size is going to use the buffer.
use std::ffi::c_char;

unsafe extern "C" {
    fn kv_render(text: *mut *mut c_char, size: *mut usize);
}

pub struct Page {
    text: *mut c_char,
    size: usize,
}

impl Drop for Page {
    fn drop(&mut self) {
        unsafe { libc::free(self.text.cast()) }
    }
}

impl Page {
    pub fn new() -> Page {
        Page { text: std::ptr::null_mut(), size: 0 }
    }

    pub fn render(&mut self) {
        let mut size = self.size;
        unsafe { kv_render(&mut self.text, &mut size) };
        self.size = size;
    }
}

pub fn fill(page: &mut Page) {
    page.render();
    page.render();
}

fn main() {
    fill(&mut Page::new());
}
