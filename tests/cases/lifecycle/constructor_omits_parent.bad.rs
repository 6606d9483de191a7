//! A constructor makes a shelf for its cursor but does not keep it, so Drop cannot free it.

pub enum Shelf {}
pub enum Cursor {}

unsafe extern "C" {
    fn shelf_new() -> *mut Shelf;
    fn shelf_free(shelf: *mut Shelf);
    fn cursor_new(shelf: *mut Shelf) -> *mut Cursor;
    fn cursor_remaining(cursor: *const Cursor) -> usize;
    fn cursor_free(cursor: *mut Cursor);
}

pub struct Browser {
    cursor: *mut Cursor,
}

impl Browser {
    pub fn new() -> Option<Browser> {
        let shelf = unsafe { shelf_new() }; //~ never-finalised possible
        let cursor = unsafe { cursor_new(shelf) };
        if cursor.is_null() {
            unsafe { shelf_free(shelf) };
            return None;
        }
        Some(Browser { cursor })
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        unsafe { cursor_free(self.cursor) };
    }
}

fn main() {
    for _ in 0..2 {
        let browser = Browser::new().unwrap();
        println!("{}", unsafe { cursor_remaining(browser.cursor) });
    }
}
