//! C gets the address of a handle and leaves it alone. That its owner frees it afterwards shows no new value.
use std::ffi::c_int;

pub enum RawBook {}

unsafe extern "C" {
    fn book_new(pages: c_int) -> *mut RawBook;
    fn book_lend(book: *mut *mut RawBook) -> c_int;
    fn book_free(book: *mut RawBook);
}

pub struct Book {
    raw: *mut RawBook,
    is_owned: bool,
}

impl Drop for Book {
    fn drop(&mut self) {
        if self.is_owned {
            unsafe { book_free(self.raw) };
        }
    }
}

impl Book {
    pub fn new(pages: c_int) -> Book {
        Book { raw: unsafe { book_new(pages) }, is_owned: true }
    }

    pub fn borrowed(raw: *mut RawBook) -> Book {
        Book { raw, is_owned: false }
    }

    pub fn give(mut self) -> c_int {
        self.lend()
    }

    pub fn lend(&mut self) -> c_int {
        unsafe { book_lend(&mut self.raw) } //~? overwritten-by-call possible
    }
}

fn main() {
    unsafe {
        let raw = book_new(3);
        println!("{}", Book::borrowed(raw).lend() + Book::new(2).give());
        book_free(raw);
    }
}
