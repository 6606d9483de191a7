//! The result of `realloc` gets a second volatile while the first still has its finaliser.
use cvol::Vol;

fn main() {
    unsafe {
        let block = Vol::new(libc::malloc(16));
        block.set_final(libc::free);
        let bigger = Vol::new(libc::realloc(block.get(), 4096)); //~ FAULT
        bigger.set_final(libc::free);
    }
}
