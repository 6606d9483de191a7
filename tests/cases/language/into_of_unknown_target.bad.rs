//! Where nothing in sight says what `into` makes, the only `From` is a guess.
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
struct Size(usize);
impl From<Buf> for Size { fn from(_: Buf) -> Size { Size(1) } }
fn main() {
    let (buf, mut sizes) = (Buf::new(), Vec::<Size>::new());
    let p = buf.0;
    sizes.push(buf.into());
    unsafe { puts(p) }; //~ use-after-finalise possible
}
