//! C keeps the pointer on success only, and `?` drops the owner on failure only.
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

fn cvt(status: c_int) -> Result<(), c_int> {
    if status < 0 { Err(status) } else { Ok(()) }
}

impl Shelf {
    pub fn put(&mut self, doc: Doc) -> Result<(), c_int> {
        cvt(unsafe { shelf_put(self.0, doc.0) })?;
        mem::forget(doc);
        Ok(())
    }
}

fn main() {
    let mut shelf = Shelf(unsafe { shelf_new() });
    assert!(shelf.put(Doc::new(c"one")).is_ok());
    assert!(shelf.put(Doc::new(c"two")).is_err());
}
