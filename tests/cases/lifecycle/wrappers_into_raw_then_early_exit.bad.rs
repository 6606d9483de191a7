//! A wrapper's own into_raw gives a pointer, which an early exit loses.
use std::ffi::c_char;

pub struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) };
    }
}

impl Text {
    fn into_raw(self) -> *mut c_char {
        let raw = self.0;
        std::mem::forget(self);
        raw
    }
}

pub fn shout(times: &str) -> Option<usize> {
    let raw = Text(unsafe { libc::strdup(c"hello".as_ptr()) }).into_raw(); //~ never-finalised possible
    let times: usize = times.parse().ok()?; //~| never-finalised
    let length = unsafe { libc::strlen(raw) };
    unsafe { libc::free(raw.cast()) };
    Some(length * times)
}

fn main() {
    println!("{:?} {:?}", shout("2"), shout("twice"));
}
