//! A caller that asks for the size before it gives its item up does not show that the question takes it.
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

fn into_parts(item: Item) -> (*mut c_char, usize) {
    let parts = (item.0, unsafe { item_size(item.0) });
    std::mem::forget(item);
    parts
}

fn main() {
    unsafe {
        let item = Item(item_new());
        item_size(item.0);
        let (raw, _) = into_parts(item);
        drop(Item(raw));
    }
}
