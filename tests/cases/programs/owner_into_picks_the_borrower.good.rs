//! One list holds lent and owned strings. The type of the pointer picks the `From`, and only one of them frees.
use std::ffi::c_char;

struct Setting {
    value: *const c_char,
    is_owned: bool,
}

impl Drop for Setting {
    fn drop(&mut self) {
        if self.is_owned {
            unsafe { libc::free(self.value.cast_mut().cast()) }
        }
    }
}

impl From<*const c_char> for Setting {
    fn from(value: *const c_char) -> Setting {
        Setting { value, is_owned: false }
    }
}

impl From<*mut c_char> for Setting {
    fn from(value: *mut c_char) -> Setting {
        Setting { value, is_owned: true }
    }
}

fn add(settings: &mut Vec<Setting>, value: impl Into<Setting>) {
    settings.push(value.into());
}

fn main() {
    let mut settings = Vec::new();
    for _ in 0..3 {
        add(&mut settings, c"default".as_ptr());
        add(&mut settings, unsafe { libc::strdup(c"custom".as_ptr()) });
        add(&mut settings, unsafe { libc::getenv(c"PATH".as_ptr()) }.cast_const());
    }
    for setting in settings.iter().filter(|setting| !setting.value.is_null()) {
        unsafe { libc::puts(setting.value) };
    }
}
