//! A statement's `Drop` asks for its connection, and closes that too.
use std::{ffi::*, ptr::*};

#[link(name = "sqlite3")]
unsafe extern "C" {
    fn sqlite3_open(p: *const c_char, d: *mut *mut c_void) -> c_int;
    fn sqlite3_prepare_v2(
        d: *mut c_void,
        s: *const c_char,
        n: c_int,
        o: *mut *mut c_void,
        t: *mut *const c_char,
    ) -> c_int;
    fn sqlite3_db_handle(s: *mut c_void) -> *mut c_void;
    fn sqlite3_finalize(s: *mut c_void) -> c_int;
    fn sqlite3_close(s: *mut c_void) -> c_int;
}

struct Query(*mut c_void);

impl Drop for Query {
    fn drop(&mut self) {
        unsafe {
            let db = sqlite3_db_handle(self.0);
            sqlite3_finalize(self.0);
            sqlite3_close(db);
        }
    }
}

fn main() {
    unsafe {
        let (mut db, mut q) = (null_mut(), Query(null_mut()));
        sqlite3_open(c":memory:".as_ptr(), &mut db);
        sqlite3_prepare_v2(db, c"select 1".as_ptr(), -1, &mut q.0, null_mut());
    }
}
