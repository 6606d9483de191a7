//! A thread-local cell is overwritten on every call, each time after C has cleared it.
use cvol::Vol;
use std::ffi::{c_char, c_int};

unsafe extern "C" {
    fn asprintf(out: *mut *mut c_char, format: *const c_char, ...) -> c_int;
    fn clear_string(text: *mut *mut c_char);
}

thread_local! {
    static LAST_ERROR: Vol<*mut c_char> = {
        let cell = Vol::<*mut c_char>::alloc(1);
        unsafe { cell.set_final(libc::free) };
        cell
    };
}

fn clear_error() {
    LAST_ERROR.with(|error| unsafe { clear_string(error.address().get()) });
}

fn set_error(code: c_int) {
    clear_error();
    LAST_ERROR.with(|error| unsafe { asprintf(error.address().get(), c"error %d".as_ptr(), code) });
}

fn main() {
    for code in 1..4 {
        set_error(code);
        println!("{:?}", LAST_ERROR.with(|error| unsafe { error.to_c_string() }));
    }
}
