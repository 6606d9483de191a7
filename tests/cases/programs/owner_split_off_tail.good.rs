//! The tail of a vector is split off, freed by hand and forgotten, while the head is left to `Drop`.
use std::ffi::{CStr, c_char, c_void};

unsafe extern "C" {
    fn free_string(text: *mut c_void);
}

struct Text(*mut c_char);

impl Text {
    fn new(text: &CStr) -> Text {
        Text(unsafe { libc::strdup(text.as_ptr()) })
    }

    fn as_ptr(&self) -> *mut c_char {
        self.0
    }
}

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

fn main() {
    let mut pages: Vec<_> = (0..10).map(|_| Text::new(c"page")).collect();
    let cover = pages[0].as_ptr();
    let mut evicted = pages.split_off(6);
    for page in &evicted {
        unsafe { free_string(page.as_ptr().cast()) };
    }
    evicted.drain(..).for_each(std::mem::forget);
    unsafe { libc::puts(cover) };
}
