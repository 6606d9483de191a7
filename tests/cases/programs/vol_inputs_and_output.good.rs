//! One vector holds live arguments and, last, an empty cell for the result. C fills only that one.
use cvol::Vol;
use std::ffi::{CStr, c_char, c_int};

unsafe extern "C" {
    fn asprintf(out: *mut *mut c_char, format: *const c_char, ...) -> c_int;
}

fn owned(text: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let copy = Vol::new(libc::strdup(text.as_ptr()));
        copy.set_final(libc::free);
        copy
    }
}

fn empty() -> Vol<*mut c_char> {
    let cell = Vol::<*mut c_char>::alloc(1);
    unsafe { cell.set_final(libc::free) };
    cell
}

fn main() {
    let mut frame: Vec<_> = [c"usr", c"local", c"share", c"man", c"man1", c"ls.1"].into_iter().map(owned).collect();
    frame.push(empty());
    let (result, arguments) = frame.split_last().unwrap();
    unsafe {
        asprintf(result.address().get(), c"%s/%s".as_ptr(), arguments[0].get(), arguments[5].get());
        libc::puts(result.get());
    }
}
