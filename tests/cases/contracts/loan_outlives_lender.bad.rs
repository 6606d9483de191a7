//! A title is read after the shelf that lent it is freed, in a callee that never sees the title.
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

fn discard(_: Shelf) {}

fn main() {
    unsafe {
        let shelf = Shelf(shelf_new(None));
        let title = shelf_title(shelf.0);
        discard(shelf);
        libc::puts(title); //~ use-after-finalise
    }
}
