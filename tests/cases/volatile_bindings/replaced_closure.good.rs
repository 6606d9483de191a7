//! The finaliser is cleared before a closure takes its place.
use cvol::Vol;

fn main() {
    unsafe {
        let number = Vol::new(0);
        number.set_final_with(|_| println!("first"));
        number.clear_final();
        number.set_final_with(|_| ());
    }
}
