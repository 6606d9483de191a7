//! None of the standard macros makes a later finding less than certain.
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

thread_local!(static DEPTH: usize = const { 0 });

fn main() {
    let mut text = Text::new();
    let size = std::mem::offset_of!(Text, 0) + line!() as usize + column!() as usize;
    let _ = (file!(), module_path!(), option_env!("NAME"), cfg!(unix), dbg!(size, size), dbg!());
    thread_local! {
        static COUNT: usize = 0;
    }
    unsafe { std::arch::asm!("/* {0} */", in(reg) size) };
    debug_assert_ne!(size, 0, "{size:size$}");
    text.0 = std::ptr::null_mut(); //~ overwritten-by-assignment
}
