//! The closure of `for_each` makes a volatile of its own on every turn.
use cvol::Vol;
use std::ffi::{c_char, c_int};

unsafe extern "C" {
    fn asprintf(out: *mut *mut c_char, format: *const c_char, ...) -> c_int;
}

fn main() {
    (1..4).for_each(|n: c_int| unsafe {
        let line = Vol::<*mut c_char>::alloc(1);
        line.set_final(libc::free);
        asprintf(line.address().get(), c"line %d".as_ptr(), n);
        libc::puts(line.get());
    });
}
