//! Both callers give the item up, each in its own way.
use std::ffi::{c_char, c_void};

unsafe extern "C" {
    fn item_new() -> *mut c_char;
    fn item_free(item: *mut c_char);
    fn bag_new() -> *mut c_void;
    fn bag_put(bag: *mut c_void, item: *mut c_char);
    fn bag_free(bag: *mut c_void);
}

struct Item(*mut c_char);

impl Drop for Item {
    fn drop(&mut self) {
        unsafe { item_free(self.0) }
    }
}

struct Bag(*mut c_void);

impl Drop for Bag {
    fn drop(&mut self) {
        unsafe { bag_free(self.0) }
    }
}

fn put(bag: &Bag, item: Item) {
    unsafe { bag_put(bag.0, item.0) };
    std::mem::forget(item);
}

fn put_new(bag: &Bag) {
    let item = std::mem::ManuallyDrop::new(Item(unsafe { item_new() }));
    unsafe { bag_put(bag.0, item.0) };
}

fn main() {
    unsafe {
        let bag = Bag(bag_new());
        put(&bag, Item(item_new()));
        put_new(&bag);
    }
}
