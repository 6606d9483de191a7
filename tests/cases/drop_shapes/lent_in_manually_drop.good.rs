//! A lent pointer is wrapped in an owner that is never dropped.
use std::ffi::{c_char, c_int};
use std::mem::ManuallyDrop;

#[repr(C)]
struct RawDoc([u8; 0]);

#[repr(C)]
struct RawShelf([u8; 0]);

unsafe extern "C" {
    fn doc_new(title: *const c_char) -> *mut RawDoc;
    fn doc_free(doc: *mut RawDoc);
    fn doc_length(doc: *const RawDoc) -> usize;
    fn shelf_new() -> *mut RawShelf;
    fn shelf_free(shelf: *mut RawShelf);
    fn shelf_put(shelf: *mut RawShelf, doc: *mut RawDoc) -> c_int;
    fn shelf_top(shelf: *mut RawShelf) -> *mut RawDoc;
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

impl Doc {
    fn length(&self) -> usize {
        unsafe { doc_length(self.0) }
    }
}

impl Shelf {
    fn top_length(&self) -> usize {
        let top = ManuallyDrop::new(Doc(unsafe { shelf_top(self.0) }));
        top.length()
    }
}

fn main() {
    let shelf = Shelf(unsafe { shelf_new() });
    unsafe { shelf_put(shelf.0, doc_new(c"notes".as_ptr())) };
    assert_eq!(shelf.top_length(), 5);
}
