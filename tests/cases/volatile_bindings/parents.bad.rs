//! A parent is used after its last child has gone.
use cvol::Vol;

fn main() {
    unsafe {
        let first = Vol::adopt(libc::strdup(c"one".as_ptr()), libc::free).unwrap();
        let second = Vol::adopt(libc::strdup(c"one".as_ptr()), libc::free).unwrap();
        let child = Vol::new(0);
        child.keep_alive(&first);
        child.keep_alive(&second);
        let (one, two) = (first.get(), second.get());
        drop((first, second));
        libc::puts(one);
        drop(child);
        libc::puts(two); //~ use-after-finalise
    }
}
