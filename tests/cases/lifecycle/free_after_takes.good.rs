//! C takes the value even when it fails, and the caller leaves it alone.
use std::ffi::c_int;

pub enum Shelf {}
pub enum Book {}

unsafe extern "C" {
    fn shelf_new() -> *mut Shelf;
    fn shelf_free(shelf: *mut Shelf);
    fn shelf_offer_book(shelf: *mut Shelf, book: *mut Book) -> c_int;
    fn book_new(pages: c_int) -> *mut Book;
    fn book_free(book: *mut Book);
}

pub struct Novel(*mut Book);

impl Drop for Novel {
    fn drop(&mut self) {
        unsafe { book_free(self.0) }
    }
}

fn offer(shelf: *mut Shelf, novel: Novel) -> bool {
    let raw = novel.0;
    std::mem::forget(novel);
    let status = unsafe { shelf_offer_book(shelf, raw) };
    status == 0
}

fn main() {
    unsafe {
        let shelf = shelf_new();
        assert!(!offer(shelf, Novel(book_new(0))));
        shelf_free(shelf);
    }
}
