//! What comes out of a slot is the value that went in, which has an owner.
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
        let text = Text(libc::strdup(c"data".as_ptr()));
        shelf_set_data(shelf.0, 0, text.0.cast());
        let _again = Text(shelf_data(shelf.0, 0).cast()); //~ double-finalise
    }
}
