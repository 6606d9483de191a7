//! The previous message is freed before `sqlite3_exec` stores another.
use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem;
use std::ptr;

#[link(name = "sqlite3")]
unsafe extern "C" {
    fn sqlite3_open(path: *const c_char, out: *mut *mut c_void) -> c_int;
    fn sqlite3_close(db: *mut c_void) -> c_int;
    fn sqlite3_free(block: *mut c_void);
    fn sqlite3_exec(
        db: *mut c_void,
        sql: *const c_char,
        row: *mut c_void,
        data: *mut c_void,
        error: *mut *mut c_char,
    ) -> c_int;
}

struct Db {
    raw: *mut c_void,
    message: *mut c_char,
}

impl Drop for Db {
    fn drop(&mut self) {
        unsafe {
            sqlite3_free(self.message.cast());
            sqlite3_close(self.raw);
        }
    }
}

impl Db {
    pub fn run(&mut self, sql: &CStr) -> c_int {
        let none = ptr::null_mut();
        unsafe { sqlite3_free(mem::take(&mut self.message).cast()) };
        unsafe { sqlite3_exec(self.raw, sql.as_ptr(), none, none, &mut self.message) }
    }
}

fn main() {
    let mut db = Db { raw: ptr::null_mut(), message: ptr::null_mut() };
    unsafe { sqlite3_open(c":memory:".as_ptr(), &mut db.raw) };
    assert_ne!(db.run(c"nonsense"), 0);
    assert_eq!(db.run(c"select 1"), 0);
}
