//! A question that is consumed has only borrowed its item, so nothing is given up.
use std::ffi::c_char;

unsafe extern "C" {
    fn item_new() -> *mut c_char;
    fn item_free(item: *mut c_char);
    fn item_size(item: *mut c_char) -> usize;
}

struct Item(*mut c_char);

impl Drop for Item {
    fn drop(&mut self) {
        unsafe { item_free(self.0) }
    }
}

struct Question<'a> {
    item: &'a Item,
    _text: String,
}

impl Question<'_> {
    fn ask(self) -> usize {
        unsafe { item_size(self.item.0) }
    }
}

fn main() {
    unsafe {
        let item = Item(item_new());
        Question { item: &item, _text: String::new() }.ask();
    }
}
