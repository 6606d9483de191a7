//! The second owner is made first, and its reference is added afterwards.
use std::ffi::c_char;

#[repr(C)]
struct RawFont([u8; 0]);

unsafe extern "C" {
    fn font_new(name: *const c_char) -> *mut RawFont;
    fn font_ref(font: *mut RawFont);
    fn font_unref(font: *mut RawFont);
}

struct Font(*mut RawFont);

impl Drop for Font {
    fn drop(&mut self) {
        unsafe { font_unref(self.0) }
    }
}

impl Clone for Font {
    fn clone(&self) -> Self {
        let copy = Font(self.0);
        unsafe { font_ref(copy.0) };
        copy
    }
}

fn main() {
    let font = Font(unsafe { font_new(c"serif".as_ptr()) });
    let _copy = font.clone();
}
