//! A method frees the old value of an owner that is behind `Arc<Mutex>`.
use std::sync::{Arc, Mutex};
use std::ffi::{c_char, c_int, c_void};

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn strdup(s: *const c_char) -> *mut c_char;
    fn asprintf(out: *mut *mut c_char, format: *const c_char, ...) -> c_int;
}

pub struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { free(self.0.cast()) }
    }
}

fn text() -> Text {
    Text(unsafe { strdup(c"a".as_ptr()) })
}

pub struct Shared(Arc<Mutex<Text>>);

impl Shared {
    pub fn new() -> Shared {
        Shared(Arc::new(Mutex::new(text())))
    }

    pub fn set(&self) {
        let mut text = self.0.lock().unwrap();
        unsafe { free(text.0.cast()) };
        text.0 = unsafe { strdup(c"x".as_ptr()) };
    }
}

fn main() {
    other::with(Shared::new(), |shared| shared.set());
}
