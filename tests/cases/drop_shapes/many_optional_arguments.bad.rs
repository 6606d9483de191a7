//! Twenty independent options come before the fault.
use std::ffi::{CString, c_char};
use std::ptr;

struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

macro_rules! configure { ($($name:ident)*) => {
    fn configure(text: &mut Text, option: impl Fn(&str) -> Option<CString>) {
        $(let $name = option(stringify!($name)).map(|_| CString::new("set").unwrap());)*
        $(let $name = $name.as_ref().map_or(ptr::null(), |value| value.as_ptr());)*
        $(if !$name.is_null() { unsafe { libc::strlen($name) }; })*
        text.0 = unsafe { libc::strdup(c"configured".as_ptr()) }; //~ overwritten-by-assignment
    }
}; }
configure!(a b c d e f g h i j k l m n o p q r s t);

fn main() {
    configure(&mut Text(unsafe { libc::strdup(c"first".as_ptr()) }), |name| CString::new(name).ok());
}
