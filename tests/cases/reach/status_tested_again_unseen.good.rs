//! A first test only logs. The one that decides goes through code that is not followed.
use std::ffi::{c_char, c_int};

unsafe extern "C" {
    fn envz_add(v: *mut *mut c_char, len: *mut usize, name: *const c_char, value: *const c_char) -> c_int;
}

struct Settings {
    bytes: *mut c_char,
    len: usize,
}

impl Drop for Settings {
    fn drop(&mut self) {
        unsafe { libc::free(self.bytes.cast()) }
    }
}

fn settings() -> Settings {
    Settings { bytes: unsafe { libc::strdup(c"a=1".as_ptr()) }, len: 4 }
}

include!(concat!("status_checks", ".inc"));

fn checked(settings: &mut Settings) -> Result<(), unread::Error> {
    let mut bytes = settings.bytes;
    let code = unsafe { envz_add(&mut bytes, &mut settings.len, c"b".as_ptr(), c"2".as_ptr()) };
    if code != 0 {
        eprintln!("out of memory");
    }
    unread::check(code)?;
    settings.bytes = bytes;
    Ok(())
}

fn asked(settings: &mut Settings) -> bool {
    let mut bytes = settings.bytes;
    let code = unsafe { envz_add(&mut bytes, &mut settings.len, c"b".as_ptr(), c"2".as_ptr()) };
    if code != 0 {
        eprintln!("out of memory");
    }
    if unread::check(code).is_err() {
        return false;
    }
    settings.bytes = bytes;
    true
}

fn flagged(settings: &mut Settings) -> bool {
    let mut bytes = settings.bytes;
    let code = unsafe { envz_add(&mut bytes, &mut settings.len, c"b".as_ptr(), c"2".as_ptr()) };
    if code != 0 {
        eprintln!("out of memory");
    }
    if !unread::is_success(code) {
        return false;
    }
    settings.bytes = bytes;
    true
}

fn computed(settings: &mut Settings) -> bool {
    let mut bytes = settings.bytes;
    let code = unsafe { envz_add(&mut bytes, &mut settings.len, c"b".as_ptr(), c"2".as_ptr()) };
    if code != 0 {
        eprintln!("out of memory");
    }
    if code * 2 != 0 {
        return false;
    }
    settings.bytes = bytes;
    true
}

fn masked(settings: &mut Settings) -> bool {
    let mut bytes = settings.bytes;
    let code = unsafe { envz_add(&mut bytes, &mut settings.len, c"b".as_ptr(), c"2".as_ptr()) };
    if code != 0 {
        eprintln!("out of memory");
    }
    if code & 0xff != 0 {
        return false;
    }
    settings.bytes = bytes;
    true
}

fn main() {
    let _ = checked(&mut settings());
    let _ = asked(&mut settings());
    let _ = flagged(&mut settings());
    let _ = computed(&mut settings());
    let _ = masked(&mut settings());
}
