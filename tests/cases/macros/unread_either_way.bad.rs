//! The value is freed twice whether or not the unread macro returns.
use std::ffi::{c_char, c_void};

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn strdup(s: *const c_char) -> *mut c_char;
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

pub fn close(text: Text, left: usize) -> Result<(), String> {
    if left > 0 {
        unsafe { free(text.0.cast()) }; //~ double-finalise possible
        other::oops!("too early");
    }
    Ok(())
}

fn main() {
    assert!(close(Text::new(), 1).is_err());
}
