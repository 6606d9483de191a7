//! The shelf frees only the last value of each key.
use std::ffi::c_void;

type Destructor = Option<unsafe extern "C" fn(*mut c_void)>;

unsafe extern "C" {
    fn shelf_open(out: *mut *mut c_void, free_data: Destructor);
    fn shelf_free(shelf: *mut c_void);
    fn shelf_set_data(shelf: *mut c_void, key: i32, data: *mut c_void);
}

struct Shelf(*mut c_void);

impl Drop for Shelf {
    fn drop(&mut self) {
        unsafe { shelf_free(self.0) }
    }
}

fn main() {
    unsafe {
        let mut shelf = Shelf(std::ptr::null_mut());
        shelf_open(&mut shelf.0, Some(libc::free));
        shelf_set_data(shelf.0, 0, libc::malloc(8));
        shelf_set_data(shelf.0, 0, libc::malloc(8)); //~ overwritten-by-call
    }
}
