//! In the 2015 edition, `try!` returns between a free by hand and `forget`.
extern crate libc;

use std::mem;

struct Stream(*mut libc::FILE);

impl Drop for Stream {
    fn drop(&mut self) {
        unsafe { ::libc::fclose(self.0) };
    }
}

fn check(status: i32, async: bool) -> Result<(), i32> {
    if status == 0 && !async { Ok(()) } else { Err(status) }
}

impl Stream {
    pub fn close(self, async: bool) -> Result<(), i32> {
        try!(check(unsafe { libc::fclose(self.0) }, async)); //~ double-finalise
        mem::forget(self);
        Ok(())
    }
}

fn main() {
    let raw = unsafe { libc::fopen(b"/dev/null\0".as_ptr() as *const _, b"r\0".as_ptr() as *const _) };
    assert!(Stream(raw).close(true).is_err());
}
