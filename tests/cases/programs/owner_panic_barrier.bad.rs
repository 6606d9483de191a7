//! An exported function builds its result inside a generic `catch_unwind` barrier, and does not give the owner up.
use std::ffi::{CStr, c_char};
use std::panic::{self, UnwindSafe};

struct Text(*mut c_char);

impl Text {
    fn new(text: &CStr) -> Text {
        Text(unsafe { libc::strdup(text.as_ptr()) })
    }

    fn as_ptr(&self) -> *mut c_char {
        self.0
    }
}

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

fn barrier<R>(on_panic: R, body: impl FnOnce() -> R + UnwindSafe) -> R {
    panic::catch_unwind(body).unwrap_or(on_panic)
}

/// The caller frees the result.
extern "C" fn plugin_version() -> *mut c_char {
    barrier(std::ptr::null_mut(), || {
        let version = Text::new(c"1.4.2");
        version.as_ptr() //~ FAULT
    })
}

fn main() {
    let version = Text(plugin_version());
    drop(version);
}
