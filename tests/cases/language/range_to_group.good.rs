//! `..(end)` and `..=[end]` hold their bounds for as long as they live.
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
    let (first, second) = (Block(unsafe { malloc(1) }), Block(unsafe { malloc(1) }));
    let raw = (first.0, second.0);
    let _ranges = (..(first), ..=[second]);
    unsafe { (*raw.0, *raw.1) = (0, 0) };
}
