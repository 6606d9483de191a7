//! `into` makes what the text asks for, which need not be the target of the only `From`.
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
struct Holder { buf: Box<Buf> }
enum Slot { Full(u8, Option<Buf>) }
fn bounded(buf: impl Into<Buf>) -> Vec<Buf> { let buf = buf.into(); vec![buf] }
fn clause<T>(buf: T) -> Vec<Buf> where T: Sized + Into<Buf> { let buf = buf.into(); vec![buf] }
fn shared(buf: Buf) -> std::rc::Rc<Buf> { return buf.into() }
fn tried(buf: Buf, first: bool) -> Result<(u8, Box<Buf>), ()> {
    if first { Ok((0, buf.into())) } else { match 1 { n => Ok((n, { buf.into() })) } }
}
fn keep(_: u8, buf: Option<Buf>) -> Option<Buf> { buf }
fn both() -> (Buf, *mut c_char) { let buf = Buf::new(); let p = buf.0; (buf, p) }
fn main() {
    unsafe {
        let (buf, p) = both(); let kept: Option<Buf> = buf.into(); puts(p);
        let (buf, p) = both(); let kept: [Buf; 1] = [buf.into()]; puts(p);
        let (buf, p) = both(); let kept = Holder { buf: buf.into() }; puts(p);
        let (buf, p) = both(); let kept = Slot::Full(0, buf.into()); puts(p);
        let (buf, p) = both(); let kept = keep(0, buf.into()); puts(p);
        let (buf, p) = both(); let kept = bounded(buf); puts(p);
        let (buf, p) = both(); let kept = clause(buf); puts(p);
        let (buf, p) = both(); let kept = shared(buf); puts(p);
        let (buf, p) = both(); let kept = tried(buf, true); puts(p);
        let (buf, p) = both(); let kept = tried(buf, false); puts(p);
    }
}
