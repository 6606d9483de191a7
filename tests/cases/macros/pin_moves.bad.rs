//! `pin!` moves its argument, which is then dropped at the end of the inner block.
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

fn main() {
    let text = Text::new();
    let p = text.0;
    {
        let _pinned = std::pin::pin!(text); //~ use-after-finalise
    }
    println!("{}", unsafe { strlen(p) }); //~| use-after-finalise
}
