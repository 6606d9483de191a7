//! The code that gives a lazy static its value is checked.
use std::ffi::{c_char, c_void};

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn strdup(s: *const c_char) -> *mut c_char;
    fn strlen(s: *const c_char) -> usize;
}

struct Text(*mut c_char);

impl Text {
    fn new() -> Text {
        Text(unsafe { strdup(c"text".as_ptr()) })
    }
}

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { free(self.0.cast()) }
    }
}

lazy_static::lazy_static! {
    /// The length of a text that has been freed.
    pub static ref LENGTH: usize = {
        let p = Text::new().0; //~ use-after-finalise
        unsafe { strlen(p) }
    };
}

thread_local! {
    static OWN_LENGTH: usize = {
        let p = Text::new().0; //~ use-after-finalise
        unsafe { strlen(p) }
    };
}

fn main() {
    println!("{} {}", *LENGTH, OWN_LENGTH.with(|length| *length));
}
