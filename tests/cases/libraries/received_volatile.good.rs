//! A volatile with no finaliser comes back from code that is not followed, and is overwritten.
use cvol::Vol;

unsafe extern "C" {
    fn asprintf(out: *mut *mut libc::c_char, format: *const libc::c_char, ...) -> libc::c_int;
}

fn main() {
    unsafe {
        let made = Vol::new(c"a".as_ptr().cast_mut());
        let name: Vol<*mut libc::c_char> = other::pass(made);
        asprintf(name.address().get(), c"b".as_ptr());
        libc::free(name.get().cast());
    }
}
