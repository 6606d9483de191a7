//! A Copy view of a book that the shelf owns has no lifetime.
use std::ffi::c_int;

pub enum Shelf {}
pub enum Book {}

unsafe extern "C" {
    fn shelf_new() -> *mut Shelf;
    fn shelf_free(shelf: *mut Shelf);
    fn shelf_create_book(shelf: *mut Shelf, pages: c_int) -> *mut Book;
    fn book_pages(book: *const Book) -> c_int;
}

pub struct Library {
    raw: *mut Shelf,
}

impl Drop for Library {
    fn drop(&mut self) {
        unsafe { shelf_free(self.raw) };
    }
}

#[derive(Clone, Copy)]
pub struct Volume(*mut Book);

impl Library {
    pub fn write(&self, pages: c_int) -> Volume {
        Volume(unsafe { shelf_create_book(self.raw, pages) }) //~ outlives-owner possible
    }
}

impl Volume {
    pub fn pages(self) -> c_int {
        unsafe { book_pages(self.0) }
    }
}

include!(concat!("copy_handle_escapes_borrow", ".inc"));

fn main() {
    let library = Library { raw: unsafe { shelf_new() } };
    read_after_closing(library);
}
