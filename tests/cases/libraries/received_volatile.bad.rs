//! A finalised volatile comes back from code that is not followed, and is overwritten.
use cvol::Vol;

fn main() {
    unsafe {
        let made = Vol::new(libc::strdup(c"a".as_ptr()));
        made.set_final(libc::free);
        let name: Vol<*mut libc::c_char> = other::pass(made);
        libc::asprintf(name.address().get(), c"b".as_ptr()); //~ overwritten-by-call possible
    }
}
