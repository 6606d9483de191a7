//! Each row of a table says whether its C function frees the old value, and only the others get a copy.
use cvol::Vol;
use std::ffi::{CStr, c_char};

unsafe extern "C" {
    fn dup_string(text: *mut *mut c_char);
    fn renew_string(text: *mut *mut c_char);
}

struct Filter {
    apply: unsafe extern "C" fn(*mut *mut c_char),
    frees_input: bool,
}

static FILTERS: [Filter; 2] =
    [Filter { apply: dup_string, frees_input: false }, Filter { apply: renew_string, frees_input: true }];

fn owned(text: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let copy = Vol::new(libc::strdup(text.as_ptr()));
        copy.set_final(libc::free);
        copy
    }
}

fn main() {
    let mut text = owned(c"input");
    for filter in &FILTERS {
        unsafe {
            if filter.frees_input {
                (filter.apply)(text.address().get());
            } else {
                let output = text.copy();
                (filter.apply)(output.address().get());
                output.set_final(libc::free);
                text = output;
            }
        }
    }
    unsafe { libc::puts(text.get()) };
}
