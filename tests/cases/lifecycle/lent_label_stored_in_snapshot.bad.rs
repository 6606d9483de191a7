//! A snapshot with no lifetime keeps a string that the shelf only lends.
//! Only valgrind can judge this.
use std::ffi::{CStr, c_char};

pub enum Shelf {}

unsafe extern "C" {
    fn shelf_new() -> *mut Shelf;
    fn shelf_free(shelf: *mut Shelf);
    fn shelf_count(shelf: *const Shelf) -> usize;
    fn shelf_get_label(shelf: *const Shelf) -> *const c_char;
}

pub struct Library {
    raw: *mut Shelf,
}

impl Drop for Library {
    fn drop(&mut self) {
        unsafe { shelf_free(self.raw) };
    }
}

pub struct Snapshot {
    pub label: &'static CStr,
    pub books: usize,
}

impl Library {
    pub fn snapshot(&self) -> Snapshot {
        let books = unsafe { shelf_count(self.raw) };
        let label = unsafe { shelf_get_label(self.raw) };
        Snapshot { label: unsafe { CStr::from_ptr(label) }, books } //~ outlives-owner possible
    }
}

include!(concat!("lent_label_stored_in_snapshot", ".inc"));

fn main() {
    let library = Library { raw: unsafe { shelf_new() } };
    print_after_closing(library);
}
