//! One loop frees every element, and a second loop gives every element a new value.
use cvol::Vol;
use std::ffi::{CStr, c_char};

fn owned(text: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let copy = Vol::new(libc::strdup(text.as_ptr()));
        copy.set_final(libc::free);
        copy
    }
}

fn reload(labels: &[Vol<*mut c_char>]) {
    for label in labels {
        unsafe { libc::free(label.get().cast()) };
    }
    println!("reloading {} labels", labels.len());
    for label in labels {
        unsafe { label.set(libc::strdup(c"reloaded".as_ptr())) };
    }
}

fn main() {
    let labels: Vec<_> = (0..8).map(|_| owned(c"initial")).collect();
    reload(&labels);
    unsafe { libc::puts(labels[7].get()) };
}
