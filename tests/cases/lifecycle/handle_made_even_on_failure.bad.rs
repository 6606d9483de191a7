//! C stores a handle even when it reports an error, and the early return abandons it.
use std::ffi::{CStr, c_char, c_int};
use std::ptr;

pub enum Shelf {}

unsafe extern "C" {
    fn shelf_open(name: *const c_char, out: *mut *mut Shelf) -> c_int;
    fn shelf_free(shelf: *mut Shelf);
    fn shelf_count(shelf: *const Shelf) -> usize;
}

pub struct Library {
    raw: *mut Shelf,
}

impl Drop for Library {
    fn drop(&mut self) {
        unsafe { shelf_free(self.raw) };
    }
}

impl Library {
    pub fn open(name: &CStr) -> Result<Library, c_int> {
        let mut raw = ptr::null_mut();
        let status = unsafe { shelf_open(name.as_ptr(), &mut raw) }; //~ never-finalised possible
        if status != 0 {
            return Err(status); //~| never-finalised
        }
        Ok(Library { raw })
    }
}

fn main() {
    for name in [c"", c"fiction"] {
        match Library::open(name) {
            Ok(library) => println!("{} books", unsafe { shelf_count(library.raw) }),
            Err(status) => println!("error {status}"),
        }
    }
}
