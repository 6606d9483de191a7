//! `sqlite3_close` frees only on success, and the field is nulled only then.
use std::ffi::{c_char, c_int, c_void};
use std::ptr;

#[link(name = "sqlite3")]
unsafe extern "C" {
    fn sqlite3_open(path: *const c_char, out: *mut *mut c_void) -> c_int;
    fn sqlite3_close(db: *mut c_void) -> c_int;
    fn sqlite3_close_v2(db: *mut c_void) -> c_int;
}

struct Db(*mut c_void);

impl Drop for Db {
    fn drop(&mut self) {
        unsafe { sqlite3_close_v2(self.0) };
    }
}

impl Db {
    pub fn close(mut self) -> Result<(), Self> {
        if unsafe { sqlite3_close(self.0) } != 0 {
            return Err(self);
        }
        self.0 = ptr::null_mut();
        Ok(())
    }
}

fn main() {
    let mut db = Db(ptr::null_mut());
    unsafe { sqlite3_open(c":memory:".as_ptr(), &mut db.0) };
    assert!(db.close().is_ok());
}
