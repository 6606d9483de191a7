//! An unread macro may test a pointer, and `name = value` in it need not be an assignment.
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

pub fn fill(text: &mut Text) -> Result<(), String> {
    other::check!(text.0.is_null());
    text.0 = unsafe { strdup(c"new".as_ptr()) };
    Ok(())
}

pub fn fill_compared(text: &mut Text) -> Result<(), String> {
    other::check!(!(text.0 != std::ptr::null_mut()));
    text.0 = unsafe { strdup(c"new".as_ptr()) };
    Ok(())
}

fn main() {
    let mut text = Text::new();
    assert!(fill(&mut text).is_err() && fill_compared(&mut text).is_err());
    let name = String::from("name");
    other::note!(name = format!("{name}!").as_str());
    other::debug!(name = format!("{name}!").as_str());
    println!("{}", name.as_str());
}
