//! The closure of `for_each` refills one volatile on every turn.
use cvol::Vol;
use std::ffi::{c_char, c_int};

unsafe extern "C" {
    fn asprintf(out: *mut *mut c_char, format: *const c_char, ...) -> c_int;
}

fn main() {
    let line = Vol::<*mut c_char>::alloc(1);
    unsafe { line.set_final(libc::free) };
    (1..4).for_each(|n: c_int| unsafe {
        asprintf(line.address().get(), c"line %d".as_ptr(), n); //~ overwritten-by-call
        libc::puts(line.get());
    });
}
