//! The paths that do not free a buffer end the process.
//! Only valgrind can judge this.
use std::ffi::{c_char, c_int, c_void};
use std::process;

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn strdup(s: *const c_char) -> *mut c_char;
    fn strlen(s: *const c_char) -> usize;
    fn puts(s: *const c_char) -> c_int;
}

fn finish(message: &str) -> ! {
    println!("{message}");
    process::exit(0)
}

fn main() {
    let name = unsafe { strdup(c"report".as_ptr()) };
    if name.is_null() {
        process::abort();
    }
    let length = unsafe { strlen(name) };
    if length > 100 {
        process::exit(2);
    }
    if std::env::args().count() == 1 {
        finish("nothing to do");
    }
    unsafe {
        puts(name);
        free(name.cast());
    }
}
