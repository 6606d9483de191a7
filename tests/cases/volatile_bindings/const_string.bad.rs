//! A `*const` string is finalised, and Rust writes its cell.
use cvol::Vol;

fn main() {
    unsafe {
        let text = Vol::new(libc::strdup(c"one".as_ptr()).cast_const());
        text.cast_mut().set_final(libc::free);
        text.set(libc::strdup(c"one".as_ptr())); //~ overwritten-by-assignment
    }
}
