//! A constructor leaves early if a getter fails, which it does only for a bad handle.
use std::ffi::c_int;

pub enum RawShelf {}

unsafe extern "C" {
    fn shelf_new() -> *mut RawShelf;
    fn shelf_free(shelf: *mut RawShelf);
    fn shelf_get_capacity(shelf: *const RawShelf, capacity: *mut usize) -> c_int;
}

pub struct Shelf {
    raw: *mut RawShelf,
    capacity: usize,
}

impl Drop for Shelf {
    fn drop(&mut self) {
        unsafe { shelf_free(self.raw) };
    }
}

impl Shelf {
    pub fn new() -> Result<Shelf, c_int> {
        let raw = unsafe { shelf_new() };
        let mut capacity = 0;
        let status = unsafe { shelf_get_capacity(raw, &mut capacity) };
        if status != 0 {
            return Err(status);
        }
        Ok(Shelf { raw, capacity })
    }
}

fn main() {
    println!("{:?}", Shelf::new().map(|shelf| shelf.capacity));
}
