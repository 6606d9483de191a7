//! A finalised volatile comes back from code that is not followed, and is overwritten.
use cvol::Vol;

unsafe extern "C" {
    fn asprintf(out: *mut *mut libc::c_char, format: *const libc::c_char, ...) -> libc::c_int;
}

fn main() {
    unsafe {
        let made = Vol::new(libc::strdup(c"a".as_ptr()));
        made.set_final(libc::free);
        let name: Vol<*mut libc::c_char> = other::pass(made);
        asprintf(name.address().get(), c"b".as_ptr()); //~ overwritten-by-call possible
    }
}
