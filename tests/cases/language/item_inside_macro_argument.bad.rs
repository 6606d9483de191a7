//! A function that is declared inside the arguments of `vec!` is known.
unsafe extern "C" {
    fn malloc(size: usize) -> *mut u8;
    fn free(block: *mut u8);
}

struct Block(*mut u8);

impl Drop for Block {
    fn drop(&mut self) {
        unsafe { free(self.0) }
    }
}

fn main() {
    let block = Block(unsafe { malloc(1) });
    let _all = vec![{
        unsafe fn release(raw: *mut u8) {
            unsafe { free(raw) } //~ FAULT
        }
        unsafe { release(block.0) }
    }];
}
