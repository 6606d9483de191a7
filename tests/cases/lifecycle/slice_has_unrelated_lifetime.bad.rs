//! A slice of the owner's bytes gets the lifetime of the owner's name, not that of the borrow.
//! Only valgrind can judge this.
use std::slice;

pub enum Shelf {}

unsafe extern "C" {
    fn shelf_new() -> *mut Shelf;
    fn shelf_free(shelf: *mut Shelf);
    fn shelf_get_data(shelf: *const Shelf, length: *mut usize) -> *const u8;
}

pub struct Library<'name> {
    raw: *mut Shelf,
    pub name: &'name str,
}

impl<'name> Library<'name> {
    pub fn new(name: &'name str) -> Self {
        Library { raw: unsafe { shelf_new() }, name }
    }

    pub fn bytes(&self) -> &'name [u8] {
        let mut length = 0;
        let data = unsafe { shelf_get_data(self.raw, &mut length) };
        unsafe { slice::from_raw_parts(data, length) } //~ outlives-owner possible
    }
}

impl Drop for Library<'_> {
    fn drop(&mut self) {
        unsafe { shelf_free(self.raw) }
    }
}

include!(concat!("slice_has_unrelated_lifetime", ".inc"));

fn main() {
    let library = Library::new("east wing");
    print_after_closing(library);
}
