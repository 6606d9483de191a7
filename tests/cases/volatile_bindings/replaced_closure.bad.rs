//! A closure replaces the finaliser.
use cvol::Vol;

fn main() {
    unsafe {
        let number = Vol::new(0);
        number.set_final_with(|_| println!("first"));
        number.set_final_with(|_| ()); //~ repeated-finaliser
    }
}
