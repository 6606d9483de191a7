//! A static `AtomicPtr` keeps the pointer of an owner that dies when `init` returns.
use std::ffi::{CStr, c_char};
use std::sync::atomic::{AtomicPtr, Ordering};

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

static PROGRAM: AtomicPtr<c_char> = AtomicPtr::new(std::ptr::null_mut());

fn init(name: &CStr) {
    let name = Text::new(name);
    PROGRAM.store(name.as_ptr(), Ordering::Release);
}

fn usage() {
    let name = PROGRAM.load(Ordering::Acquire);
    if !name.is_null() {
        unsafe { libc::puts(name) }; //~ use-after-finalise
    }
}

fn main() {
    init(c"frobnicate");
    usage();
}
