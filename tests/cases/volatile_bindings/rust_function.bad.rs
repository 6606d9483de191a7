//! A Rust function is the finaliser of a box that is also freed by hand.
use cvol::Vol;
fn release(number: *mut u64) {
    drop(unsafe { Box::from_raw(number) });
}

fn main() {
    unsafe {
        let name = Vol::new(Box::into_raw(Box::new(7)));
        name.set_final_with(release);
        drop(Box::from_raw(name.get())); //~ double-finalise
    }
}
