//! A finaliser in place frees the runtime's storage.
use cvol::Vol;
unsafe extern "C" fn release(number: *mut u64) {
    unsafe { libc::free(number.cast()) }
}

fn main() {
    unsafe {
        let bytes = Vol::<u64>::zeroed(1);
        bytes.set_final_in_place(release); //~ finalises-unowned
    }
}
