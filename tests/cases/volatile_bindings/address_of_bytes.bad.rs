//! An allocator's function that nothing is known of gets the runtime's storage.
use cvol::Vol;
unsafe extern "C" {
    fn parser_free(block: *mut std::ffi::c_void);
}

fn main() {
    unsafe {
        let bytes = Vol::<u8>::alloc(16).address();
        bytes.set_final(parser_free); //~ finalises-unowned possible
    }
}
