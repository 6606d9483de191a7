//! A function returns what its own shelf has lent.
use std::ffi::{c_char, c_void};

type Destructor = Option<unsafe extern "C" fn(*mut c_void)>;

unsafe extern "C" {
    fn shelf_new(free_data: Destructor) -> *mut c_void;
    fn shelf_free(shelf: *mut c_void);
    fn shelf_title(shelf: *mut c_void) -> *mut c_char;
}

struct Shelf(*mut c_void);

impl Drop for Shelf {
    fn drop(&mut self) {
        unsafe { shelf_free(self.0) }
    }
}

fn title() -> *mut c_char {
    let shelf = Shelf(unsafe { shelf_new(None) });
    unsafe { shelf_title(shelf.0) }
}

fn main() {
    unsafe {
        libc::puts(title()); //~ use-after-finalise
    }
}
