//! The C body returns a field and nulls it.
use std::ffi::{c_char, c_int};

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
    fn shelf_take(shelf: *mut RawShelf) -> *mut RawDoc;
}

struct Doc(*mut RawDoc);

impl Drop for Doc {
    fn drop(&mut self) {
        unsafe { doc_free(self.0) }
    }
}

struct Shelf(*mut RawShelf);

impl Drop for Shelf {
    fn drop(&mut self) {
        unsafe { shelf_free(self.0) }
    }
}

impl Shelf {
    pub fn top(&mut self) -> Option<Doc> {
        let raw = unsafe { shelf_take(self.0) };
        (!raw.is_null()).then(|| Doc(raw))
    }
}

fn main() {
    let mut shelf = Shelf(unsafe { shelf_new() });
    unsafe { shelf_put(shelf.0, doc_new(c"notes".as_ptr())) };
    assert!(shelf.top().is_some());
}
