//! A child's finaliser uses its parent.
use cvol::Vol;

fn main() {
    unsafe {
        let parent = Vol::adopt(libc::strdup(c"one".as_ptr()), libc::free).unwrap();
        let child = Vol::new(parent.get());
        child.set_final_with(|text| libc::puts(text));
        child.keep_alive(&parent);
        drop(parent);
    }
}
