//! C is told to free a value that has an owner.
use std::ffi::{c_char, c_void};

type Destructor = Option<unsafe extern "C" fn(*mut c_void)>;

unsafe extern "C" {
    fn shelf_new(free_data: Destructor) -> *mut c_void;
    fn shelf_free(shelf: *mut c_void);
    fn shelf_keep(shelf: *mut c_void, data: *mut c_void, free_kept: Destructor);
}

struct Shelf(*mut c_void);

impl Drop for Shelf {
    fn drop(&mut self) {
        unsafe { shelf_free(self.0) }
    }
}

struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

fn main() {
    unsafe {
        let shelf = Shelf(shelf_new(None));
        let text = Text(libc::strdup(c"text".as_ptr()));
        shelf_keep(shelf.0, text.0.cast(), Some(libc::free)); //~ double-finalise
    }
}
