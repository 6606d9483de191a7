//! The result of `realloc` is stored back when it is not null.
use cvol::Vol;

fn main() {
    unsafe {
        let block = Vol::new(libc::malloc(16));
        block.set_final(libc::free);
        let bigger = libc::realloc(block.get(), 4096);
        if !bigger.is_null() {
            block.set(bigger);
        }
    }
}
