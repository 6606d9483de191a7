//! An `async move` block drops its captures when it finishes.
#![allow(warnings)]
use std::ffi::{c_char, c_int, c_void};
unsafe extern "C" {
    fn strdup(text: *const c_char) -> *mut c_char;
    fn puts(text: *const c_char) -> c_int;
    fn free(block: *mut c_void);
}
struct Buf(*mut c_char);
impl Buf {
    fn new() -> Buf { Buf(unsafe { strdup(c"x".as_ptr()) }) }
}
impl Drop for Buf {
    fn drop(&mut self) { unsafe { free(self.0.cast()) } }
}
fn block_on<F: Future>(future: F) -> F::Output {
    let mut context = std::task::Context::from_waker(std::task::Waker::noop());
    let mut future = Box::pin(future);
    loop {
        if let std::task::Poll::Ready(value) = future.as_mut().poll(&mut context) { return value; }
    }
}
fn main() {
    let buf = Buf::new();
    let p = buf.0;
    let task = async move { let _look = &buf; };
    unsafe { puts(p) };
    block_on(task);
}
