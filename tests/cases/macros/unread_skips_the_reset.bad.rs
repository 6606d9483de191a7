//! The name of an unread macro suggests that it returns before the field is reset.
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

fn close(text: &mut Text, left: usize) -> Result<(), String> {
    unsafe { free(text.0.cast()) }; //~ double-finalise possible
    if left > 0 {
        other::bail!("too early");
    }
    text.0 = std::ptr::null_mut();
    Ok(())
}

fn main() {
    assert!(close(&mut Text::new(), 1).is_err());
}
