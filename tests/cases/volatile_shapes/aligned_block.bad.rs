//! `posix_memalign` fills a cell that holds a block already.
use cvol::Vol;

fn main() {
    unsafe {
        let block = Vol::new(libc::malloc(16));
        block.set_final(libc::free);
        assert_eq!(libc::posix_memalign(block.address().get(), 64, 128), 0); //~ overwritten-by-call
    }
}
