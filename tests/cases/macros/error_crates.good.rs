//! The field is reset before the macros of `anyhow`, `eyre` and `snafu` can return.
use anyhow::ensure;
use eyre::bail as give_up;
use snafu::{ensure_whatever, whatever};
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

pub fn with_anyhow(text: &mut Text, left: usize) -> anyhow::Result<()> {
    unsafe { free(text.0.cast()) };
    text.0 = std::ptr::null_mut();
    if left > 0 {
        anyhow::bail!("{left} left");
    }
    Ok(())
}

pub fn with_ensure(text: &mut Text, left: usize) -> anyhow::Result<()> {
    unsafe { free(text.0.cast()) };
    text.0 = std::ptr::null_mut();
    ensure!(left == 0, "{} left", left);
    Ok(())
}

pub fn with_eyre(text: &mut Text, left: usize) -> eyre::Result<()> {
    unsafe { free(text.0.cast()) };
    text.0 = std::ptr::null_mut();
    if left > 0 {
        give_up!(std::fmt::Error);
    }
    Ok(())
}

pub fn with_snafu(text: &mut Text, left: usize) -> Result<(), snafu::Whatever> {
    unsafe { free(text.0.cast()) };
    text.0 = std::ptr::null_mut();
    ensure_whatever!(left == 0, "{left} left");
    Ok(())
}

pub fn with_source(text: &mut Text, left: usize) -> Result<(), snafu::Whatever> {
    unsafe { free(text.0.cast()) };
    text.0 = std::ptr::null_mut();
    whatever!(u8::try_from(left * 256), "{left} left");
    Ok(())
}

pub fn fill(text: &mut Text) -> anyhow::Result<()> {
    ensure!(text.0.is_null());
    text.0 = unsafe { strdup(c"new".as_ptr()) };
    Ok(())
}

fn main() {
    assert!(with_anyhow(&mut Text::new(), 1).is_err());
    assert!(with_ensure(&mut Text::new(), 1).is_err());
    assert!(with_eyre(&mut Text::new(), 1).is_err());
    assert!(with_snafu(&mut Text::new(), 1).is_err());
    assert!(with_source(&mut Text::new(), 1).is_err());
    assert!(fill(&mut Text::new()).is_err());
}
