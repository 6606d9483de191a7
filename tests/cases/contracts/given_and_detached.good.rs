//! A text that the shelf has taken is taken back, and gets an owner.
use std::ffi::{c_char, c_void};

type Destructor = Option<unsafe extern "C" fn(*mut c_void)>;

unsafe extern "C" {
    fn shelf_new(free_data: Destructor) -> *mut c_void;
    fn shelf_free(shelf: *mut c_void);
    fn shelf_keep(shelf: *mut c_void, data: *mut c_void, free_kept: Destructor);
    fn text_unshelve(text: *mut c_char, shelf: *mut c_void);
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
        let raw = libc::strdup(c"text".as_ptr());
        shelf_keep(shelf.0, raw.cast(), Some(libc::free));
        text_unshelve(raw, shelf.0);
        let _text = Text(raw);
    }
}
