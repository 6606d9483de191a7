//! A wrapper has the name of the C function that it calls, and other parameters. The contract is not for it.
use std::ffi::c_void;

unsafe fn free(label: *mut c_void, block: *mut c_void) {
    unsafe {
        libc::strlen(label.cast());
        libc::free(block);
    }
}

struct Label(*mut c_void);

impl Drop for Label {
    fn drop(&mut self) {
        unsafe { libc::free(self.0) }
    }
}

fn main() {
    let label = Label(unsafe { libc::calloc(1, 1) });
    unsafe { free(label.0, libc::malloc(1)) };
}
