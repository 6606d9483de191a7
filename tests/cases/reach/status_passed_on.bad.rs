//! A result is tested and then passed on in many ways. No function stores the moved pointer back.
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

fn cast(settings: &mut Settings) -> u64 {
    let mut bytes = settings.bytes;
    let code = unsafe { envz_add(&mut bytes, &mut settings.len, c"b".as_ptr(), c"2".as_ptr()) }; //~ stale-after-call
    if code != 0 {
        eprintln!("out of memory");
    }
    code as u64
}

fn summed(settings: &mut Settings) -> c_int {
    let mut bytes = settings.bytes;
    let code = unsafe { envz_add(&mut bytes, &mut settings.len, c"b".as_ptr(), c"2".as_ptr()) }; //~ stale-after-call
    if code != 0 {
        eprintln!("out of memory");
    }
    code * 2 + 1
}

fn formatted(settings: &mut Settings) -> String {
    let mut bytes = settings.bytes;
    let code = unsafe { envz_add(&mut bytes, &mut settings.len, c"b".as_ptr(), c"2".as_ptr()) }; //~ stale-after-call
    if code != 0 {
        eprintln!("out of memory");
    }
    format!("status {code}")
}

fn printed(settings: &mut Settings) -> String {
    let mut bytes = settings.bytes;
    let code = unsafe { envz_add(&mut bytes, &mut settings.len, c"b".as_ptr(), c"2".as_ptr()) }; //~ stale-after-call
    if code != 0 {
        eprintln!("out of memory");
    }
    code.to_string()
}

fn magnitude(settings: &mut Settings) -> u32 {
    let mut bytes = settings.bytes;
    let code = unsafe { envz_add(&mut bytes, &mut settings.len, c"b".as_ptr(), c"2".as_ptr()) }; //~ stale-after-call
    if code != 0 {
        eprintln!("out of memory");
    }
    code.unsigned_abs()
}

fn wrapped(settings: &mut Settings) -> std::io::Error {
    let mut bytes = settings.bytes;
    let code = unsafe { envz_add(&mut bytes, &mut settings.len, c"b".as_ptr(), c"2".as_ptr()) }; //~ stale-after-call
    if code != 0 {
        eprintln!("out of memory");
    }
    std::io::Error::from_raw_os_error(code)
}

fn logged(settings: &mut Settings) -> bool {
    let mut bytes = settings.bytes;
    let code = unsafe { envz_add(&mut bytes, &mut settings.len, c"b".as_ptr(), c"2".as_ptr()) }; //~ stale-after-call
    let is_done = code == 0;
    unread::log(code);
    is_done
}

fn converted(settings: &mut Settings) -> Result<(), unread::Error> {
    let mut bytes = settings.bytes;
    let code = unsafe { envz_add(&mut bytes, &mut settings.len, c"b".as_ptr(), c"2".as_ptr()) }; //~ stale-after-call
    match code {
        0 => Err(unread::error(code)),
        _ => Ok(()),
    }
}

fn main() {
    let _ = cast(&mut settings());
    let _ = summed(&mut settings());
    let _ = formatted(&mut settings());
    let _ = printed(&mut settings());
    let _ = magnitude(&mut settings());
    let _ = wrapped(&mut settings());
    let _ = logged(&mut settings());
    let _ = converted(&mut settings());
}
