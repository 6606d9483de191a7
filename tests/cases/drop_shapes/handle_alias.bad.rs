//! The handle hides behind two type aliases, and `reopen` overwrites it.
use std::ffi::{c_char, c_int};
use std::ptr;

#[repr(C)]
struct RawDoc([u8; 0]);

unsafe extern "C" {
    fn doc_open(name: *const c_char, out: *mut *mut RawDoc) -> c_int;
    fn doc_close(doc: *mut *mut RawDoc);
}

type DocRef = *mut RawDoc;

type Handle = DocRef;

const NO_HANDLE: Handle = ptr::null_mut();

struct Session {
    handle: Handle,
}

impl Drop for Session {
    fn drop(&mut self) {
        if self.handle != NO_HANDLE {
            unsafe { doc_close(&mut self.handle) }
        }
    }
}

impl Session {
    pub fn reopen(&mut self) {
        unsafe { doc_open(c"log".as_ptr(), ptr::addr_of_mut!(self.handle)) }; //~ overwritten-by-call
    }
}

fn main() {
    let mut session = Session { handle: NO_HANDLE };
    session.reopen();
    session.reopen();
}
