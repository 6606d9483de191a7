//! An owner is forgotten after a C function that takes a const pointer and copies from it.
use std::ffi::c_int;
use std::mem;

pub enum Shelf {}
pub enum Book {}

unsafe extern "C" {
    fn shelf_new() -> *mut Shelf;
    fn shelf_free(shelf: *mut Shelf);
    fn shelf_count(shelf: *const Shelf) -> usize;
    fn shelf_add_book(shelf: *mut Shelf, book: *const Book) -> c_int;
    fn book_new(pages: c_int) -> *mut Book;
    fn book_free(book: *mut Book);
}

pub struct Novel {
    raw: *mut Book,
}

impl Drop for Novel {
    fn drop(&mut self) {
        unsafe { book_free(self.raw) };
    }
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
    pub fn add(&mut self, novel: Novel) -> Result<(), c_int> {
        let status = unsafe { shelf_add_book(self.raw, novel.raw) };
        if status != 0 {
            return Err(status);
        }
        mem::forget(novel); //~ never-finalised possible
        Ok(())
    }
}

fn main() {
    let mut library = Library { raw: unsafe { shelf_new() } };
    for pages in [120, 340] {
        library.add(Novel { raw: unsafe { book_new(pages) } }).unwrap();
    }
    println!("{}", unsafe { shelf_count(library.raw) });
}
