//! C's result is tested, and then given to a public function with too many outcomes to follow.
use std::ffi::{CStr, c_char, c_int};
use std::mem;

#[repr(C)]
struct RawDoc([u8; 0]);

#[repr(C)]
struct RawShelf([u8; 0]);

unsafe extern "C" {
    fn doc_new(title: *const c_char) -> *mut RawDoc;
    fn doc_free(doc: *mut RawDoc);
    fn shelf_new() -> *mut RawShelf;
    fn shelf_free(shelf: *mut RawShelf);
    fn shelf_put(shelf: *mut RawShelf, doc: *mut RawDoc) -> c_int;
}

struct Doc(*mut RawDoc);

impl Drop for Doc {
    fn drop(&mut self) {
        unsafe { doc_free(self.0) }
    }
}

impl Doc {
    pub fn new(title: &CStr) -> Self {
        Doc(unsafe { doc_new(title.as_ptr()) })
    }
}

struct Shelf(*mut RawShelf);

impl Drop for Shelf {
    fn drop(&mut self) {
        unsafe { shelf_free(self.0) }
    }
}

#[derive(Debug)]
pub enum Error {
    Full,
    Locked(String),
    Damaged(Box<c_int>),
    Busy(Vec<u8>),
    Other(c_int),
}

impl Error {
    pub fn from_code(status: c_int) -> Error {
        match status {
            -1 => Error::Full,
            -2 => Error::Locked(String::from("locked")),
            -3 => Error::Damaged(Box::new(status)),
            -4 => Error::Busy(vec![4]),
            _ => Error::Other(status),
        }
    }
}

impl Shelf {
    pub fn put(&mut self, doc: Doc) -> Result<(), Error> {
        let status = unsafe { shelf_put(self.0, doc.0) };
        if status < 0 {
            let error = Error::from_code(status);
            unsafe { doc_free(doc.0) }; //~ double-finalise
            return Err(error);
        }
        mem::forget(doc);
        Ok(())
    }
}

fn main() {
    let mut shelf = Shelf(unsafe { shelf_new() });
    assert!(shelf.put(Doc::new(c"one")).is_ok());
    assert!(shelf.put(Doc::new(c"two")).is_err());
}
