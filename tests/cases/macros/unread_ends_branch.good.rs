//! Whatever an unread macro is called, it may leave the branch that it ends.
use other::error;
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

fn named(width: usize) -> Result<Text, String> {
    let p = unsafe { strdup(c"a".as_ptr()) };
    if width == 1 {
        unsafe { free(p.cast()) };
        other::bail!("one");
    }
    if width == 2 {
        unsafe { free(p.cast()) };
        other::fatal!("two")
    }
    Ok(Text(p))
}

fn unnamed(width: usize) -> Result<Text, String> {
    let p = unsafe { strdup(c"a".as_ptr()) };
    if width == 1 {
        unsafe {
            free(p.cast());
            other::oops!("one");
        }
    }
    match width {
        3 => {
            unsafe { free(p.cast()) };
            error!("this is not the macro of `log`")
        }
        _ => {}
    }
    Ok(Text(p))
}

macro_rules! give_up { ($why:expr) => { other::oops!($why) }; }

fn wrapped(width: usize) -> Result<Text, String> {
    let p = unsafe { strdup(c"a".as_ptr()) };
    if unsafe { width == 1 } {
        unsafe { free(p.cast()) };
        give_up!("one");
    }
    Ok(Text(p))
}

fn close(text: &mut Text, is_verbose: bool) {
    unsafe { free(text.0.cast()) };
    if is_verbose {
        other::note!("closed");
    }
    text.0 = std::ptr::null_mut();
}

fn main() {
    assert!(named(0).is_ok() && named(1).is_err() && unnamed(1).is_err() && unnamed(3).is_err());
    assert!(wrapped(1).is_err());
    close(&mut Text::new(), true);
}
