//! A volatile gets its finaliser only after a test that can return.
use cvol::Vol;
use std::ffi::c_int;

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

fn stocked_shelf(pages: &[c_int], at_least: usize) -> Option<Vol<*mut Shelf>> {
    let shelf = Vol::new(unsafe { shelf_new() }); //~ never-finalised possible
    for &count in pages {
        let book = Vol::new(unsafe { book_new(count) });
        unsafe {
            book.set_final(book_free);
            shelf_add_book(shelf.get(), book.get());
        }
    }
    if unsafe { shelf_count(shelf.get()) } < at_least {
        return None;
    }
    unsafe { shelf.set_final(shelf_free) };
    Some(shelf)
}

fn main() {
    println!("{}", stocked_shelf(&[90], 2).is_some());
    println!("{}", stocked_shelf(&[90, 210], 2).is_some());
}
