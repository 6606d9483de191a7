//! An options struct holds the address of a local of an if block, and C reads it after the block.
//! Also run optimised.
use std::ffi::c_int;
use std::hint::black_box;
use std::ptr;

pub enum Shelf {}

unsafe extern "C" {
    fn shelf_new() -> *mut Shelf;
    fn shelf_free(shelf: *mut Shelf);
    fn shelf_configure(shelf: *mut Shelf, options: *const ShelfOptions) -> c_int;
}

#[repr(C)]
struct ShelfSize {
    width: c_int,
    height: c_int,
}

#[repr(C)]
struct ShelfOptions {
    version: c_int,
    size: *const ShelfSize,
}

pub struct Library {
    raw: *mut Shelf,
}

impl Drop for Library {
    fn drop(&mut self) {
        unsafe { shelf_free(self.raw) };
    }
}

impl Library {
    pub fn resize(&mut self, wanted: Option<(c_int, c_int)>) -> c_int {
        let mut options = ShelfOptions { version: 1, size: ptr::null() };
        if let Some((width, height)) = wanted {
            let size = ShelfSize { width, height };
            options.size = &size; //~ use-after-finalise
        }
        unsafe { shelf_configure(self.raw, &options) }
    }
}

fn main() {
    let mut library = Library { raw: unsafe { shelf_new() } };
    assert_eq!(library.resize(black_box(Some((7, 6)))), 42);
}
