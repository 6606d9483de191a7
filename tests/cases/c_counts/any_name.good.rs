//! A field called `n` counts references, since its fall guards the free.
use std::ffi::c_void;

unsafe extern "C" {
    fn glyph_new() -> *mut c_void;
    fn glyph_bump(raw: *mut c_void);
    fn glyph_end(raw: *mut c_void);
}

pub struct Handle(*mut c_void);

impl Clone for Handle {
    fn clone(&self) -> Handle {
        unsafe { glyph_bump(self.0) };
        Handle(self.0)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        unsafe { glyph_end(self.0) }
    }
}

fn main() {
    let first = Handle(unsafe { glyph_new() });
    let _second = first.clone();
}
