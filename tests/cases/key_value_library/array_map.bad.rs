//! The volatiles come from mapping an array.
use cvol::Vol;
use std::ffi::{CStr, c_char};
fn s(t: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let v = Vol::new(libc::strdup(t.as_ptr()));
        v.set_final(libc::free);
        v
    }
}
fn main() {
    let [a, b] = [c"a", c"b"].map(s);
    unsafe { a.assign(&b) }; //~ overwritten-by-assignment
}
