//! A title gets an owner while the shelf still has it.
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

struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

fn main() {
    unsafe {
        let shelf = Shelf(shelf_new(None));
        let _title = Text(shelf_title(shelf.0)); //~ finalises-unowned
    }
}
