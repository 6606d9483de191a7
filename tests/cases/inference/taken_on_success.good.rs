//! Both callers free the item only if the bag refuses it.
use std::ffi::{c_char, c_void};

unsafe extern "C" {
    fn item_new() -> *mut c_char;
    fn item_free(item: *mut c_char);
    fn bag_new() -> *mut c_void;
    fn bag_offer(bag: *mut c_void, item: *mut c_char) -> i32;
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

fn offer(bag: &Bag, item: Item) -> Result<(), i32> {
    match unsafe { bag_offer(bag.0, item.0) } {
        0 => Ok(std::mem::forget(item)),
        code => Err(code),
    }
}

fn offer_new(bag: &Bag) {
    let item = Item(unsafe { item_new() });
    if unsafe { bag_offer(bag.0, item.0) } >= 0 {
        std::mem::forget(item);
    }
}

fn main() {
    unsafe {
        let bag = Bag(bag_new());
        for _ in 0..2 {
            let _ = offer(&bag, Item(item_new()));
            offer_new(&bag);
        }
    }
}
