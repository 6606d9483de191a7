//! The value in a slot with no destructor is still its user's to free.
use std::ffi::{c_char, c_void};

type Destructor = Option<unsafe extern "C" fn(*mut c_void)>;

unsafe extern "C" {
    fn shelf_new(free_data: Destructor) -> *mut c_void;
    fn shelf_free(shelf: *mut c_void);
    fn shelf_set_data(shelf: *mut c_void, key: i32, data: *mut c_void);
    fn shelf_data(shelf: *mut c_void, key: i32) -> *mut c_void;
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
        shelf_set_data(shelf.0, 0, libc::strdup(c"data".as_ptr()).cast());
        let _text = Text(shelf_data(shelf.0, 0).cast());
    }
}
