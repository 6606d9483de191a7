//! A `foreign_type!` reference adds a count before it becomes an owner.
use foreign_types::{ForeignType, ForeignTypeRef, foreign_type};
use std::ffi::c_char;

unsafe extern "C" {
    fn font_new(name: *const c_char) -> *mut RawFont;
    fn font_ref(font: *mut RawFont);
    fn font_unref(font: *mut RawFont);
}

#[repr(C)]
pub struct RawFont([u8; 0]);

foreign_type! {
    type CType = RawFont;
    fn drop = font_unref;
    pub struct Font;
    pub struct FontRef;
}

impl ToOwned for FontRef {
    type Owned = Font;
    fn to_owned(&self) -> Font {
        unsafe { font_ref(self.as_ptr()) };
        unsafe { Font::from_ptr(self.as_ptr()) }
    }
}

fn main() {
    let font = unsafe { Font::from_ptr(font_new(c"serif".as_ptr())) };
    let borrowed: &FontRef = &font;
    let _second = borrowed.to_owned();
}
