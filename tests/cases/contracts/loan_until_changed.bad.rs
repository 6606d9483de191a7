//! A row is read after the step that replaces it.
use std::ffi::{c_char, c_void};

type Destructor = Option<unsafe extern "C" fn(*mut c_void)>;

unsafe extern "C" {
    fn shelf_new(free_data: Destructor) -> *mut c_void;
    fn shelf_free(shelf: *mut c_void);
    fn shelf_row(shelf: *mut c_void) -> *mut c_char;
    fn shelf_step(shelf: *mut c_void);
}

struct Shelf(*mut c_void);

impl Drop for Shelf {
    fn drop(&mut self) {
        unsafe { shelf_free(self.0) }
    }
}

fn main() {
    unsafe {
        let shelf = Shelf(shelf_new(None));
        let row = shelf_row(shelf.0);
        for _ in 0..std::env::args().count() {
            shelf_step(shelf.0);
        }
        libc::puts(row); //~ use-after-finalise
    }
}
