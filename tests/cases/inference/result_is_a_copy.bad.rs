//! One caller frees both the argument and the result, so the function does not reallocate.
use std::ffi::c_char;

unsafe extern "C" {
    fn item_new() -> *mut c_char;
    fn item_twin(item: *mut c_char) -> *mut c_char;
    fn item_free(item: *mut c_char);
}

struct Item(*mut c_char);

impl Drop for Item {
    fn drop(&mut self) {
        unsafe { item_free(self.0) }
    }
}

fn twin(item: &Item) -> Item {
    Item(unsafe { item_twin(item.0) }) //~| overwritten-by-assignment
}

fn renew(item: &mut Item) {
    item.0 = unsafe { item_twin(item.0) }; //~ overwritten-by-assignment possible
}

fn main() {
    unsafe {
        let mut item = twin(&Item(item_new()));
        renew(&mut item);
    }
}
