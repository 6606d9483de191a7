//! The finaliser is of another family than the value.
//! Only valgrind can judge this.
use cvol::Vol;

fn main() {
    unsafe {
        let text = Vol::new(libc::strdup(c"hello".as_ptr()));
        text.set_final(libc::fclose); //~ wrong-finaliser
    }
}
