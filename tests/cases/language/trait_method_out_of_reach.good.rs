//! The inherent method is called where the trait is not in scope, or is not implemented for the type.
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
struct Tagged<T>(Buf, T);
impl Buf {
    fn close(&self) {}
    fn shut(&self) {}
    fn end(&self) {}
    fn keep(&self) { unsafe { free(self.0.cast()) } }
}
impl<T> Tagged<T> {
    fn close(&self) {}
    fn shut(&self) {}
    fn end(&self) {}
}
mod consuming {
    use super::{Buf, Tagged};
    pub trait Close: Sized { fn close(self) {} }
    pub trait Shut: Sized { fn shut(self) {} }
    pub trait End: Sized { fn end(self) {} }
    impl Close for Buf {}
    #[cfg(windows)]
    impl Shut for Buf {}
    impl End for Buf {}
    impl Close for Tagged<u8> {}
    impl<T: Copy> Shut for Tagged<T> {}
    impl<T> End for Tagged<T> where T: Copy {}
}
mod namesake {
    pub trait Close { fn run(); }
}
use namesake::Close;
impl Close for u8 {
    fn run() { let buf = Buf::new(); let p = buf.0; buf.close(); unsafe { puts(p) }; }
}
#[cfg(not(windows))]
fn elsewhere() {
    use consuming::Shut;
    #[cfg(windows)]
    use consuming::End;
    let buf = Buf::new();
    let p = buf.0;
    buf.shut();
    buf.end();
    unsafe { puts(p) };
}
fn other_arguments() {
    use consuming::*;
    let new = || Tagged(Buf::new(), String::new());
    let (a, b, c) = (new(), new(), new());
    let (p, q, r) = (a.0.0, b.0.0, c.0.0);
    a.shut();
    b.end();
    { use consuming::Close as _; c.close(); }
    unsafe { puts(p); puts(q); puts(r) };
}
#[cfg(unix)]
fn only_where_it_is_implemented() {
    trait Keep: Sized { fn keep(self) {} }
    #[cfg(unix)]
    impl Keep for Buf {}
    Buf::new().keep();
}
fn main() { u8::run(); elsewhere(); only_where_it_is_implemented(); other_arguments() }
