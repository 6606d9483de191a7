//! Owners come from a repeating macro, and the counted one adds a reference when cloned.
use std::ffi::c_char;

#[repr(C)]
struct RawDoc([u8; 0]);

#[repr(C)]
struct RawFont([u8; 0]);

unsafe extern "C" {
    fn doc_new(title: *const c_char) -> *mut RawDoc;
    fn doc_free(doc: *mut RawDoc);
    fn font_new(name: *const c_char) -> *mut RawFont;
    fn font_ref(font: *mut RawFont);
    fn font_unref(font: *mut RawFont);
}

macro_rules! handles { ($($(#[$meta:meta])* $name:ident($raw:ty) => $release:path;)*) => { $(
        $(#[$meta])*
        struct $name(*mut $raw);
        impl Drop for $name {
            fn drop(&mut self) {
                unsafe { $release(self.0) }
            }
        }
    )* }; }
handles! {
    Doc(RawDoc) => doc_free;
    Font(RawFont) => font_unref;
}

impl Clone for Font {
    fn clone(&self) -> Self {
        let raw = self.0;
        unsafe { font_ref(raw) };
        Self(raw)
    }
}

fn main() {
    let _doc = Doc(unsafe { doc_new(c"notes".as_ptr()) });
    let font = Font(unsafe { font_new(c"serif".as_ptr()) });
    let _copy = font.clone();
}
