//! A getter cannot fail, but the exit after it can be taken, and loses the handle.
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
    pub fn new(least: usize) -> Result<Shelf, c_int> {
        let raw = unsafe { shelf_new() }; //~ never-finalised possible
        let mut capacity = 0;
        let status = unsafe { shelf_get_capacity(raw, &mut capacity) };
        if status != 0 {
            return Err(status);
        }
        if capacity < least {
            return Err(1); //~| never-finalised
        }
        Ok(Shelf { raw, capacity })
    }
}

fn main() {
    println!("{:?}", Shelf::new(100).map(|shelf| shelf.capacity));
}
