//! A private method fills the field, and one public caller has not emptied it.
use std::ffi::{c_char, c_int};
use std::ptr;

#[repr(C)]
struct RawDoc([u8; 0]);

unsafe extern "C" {
    fn doc_open(name: *const c_char, out: *mut *mut RawDoc) -> c_int;
    fn doc_close(doc: *mut *mut RawDoc);
}

mod session {
    use super::*;
    pub struct Session(*mut RawDoc);
    impl Drop for Session {
        fn drop(&mut self) {
            self.disconnect()
        }
    }

    impl Session {
        pub fn new() -> Self {
            let mut session = Session(ptr::null_mut());
            session.connect();
            session
        }
        pub fn reconnect(&mut self) {
            self.connect(); //~| overwritten-by-call
        }
        fn connect(&mut self) {
            unsafe { doc_open(c"server".as_ptr(), &mut self.0) }; //~ overwritten-by-call
        }
        fn disconnect(&mut self) {
            unsafe { doc_close(&mut self.0) }
        }
    }
}

fn main() {
    session::Session::new().reconnect();
}
