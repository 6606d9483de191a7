//! The call is made by the package's own macro, inside a format macro's arguments.
use cvol::Vol;
use std::ffi::{CStr, c_char, c_int};

unsafe extern "C" {
    fn text_new(value: *const c_char) -> *mut c_char;
    fn text_free(text: *mut c_char);
    fn text_lookup(key: *const c_char, out: *mut *mut c_char) -> c_int;
}

macro_rules! lookup {
    ($key:literal => $out:expr) => {
        unsafe { text_lookup($key.as_ptr(), $out.address().get()) }
    };
}

fn owned(value: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let text = Vol::new(text_new(value.as_ptr()));
        text.set_final(text_free);
        text
    }
}

fn main() {
    let value = owned(c"default");
    println!("status {:>3}", lookup!(c"known" => value)); //~ overwritten-by-call
}
