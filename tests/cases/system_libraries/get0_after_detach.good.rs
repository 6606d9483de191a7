//! An entry that was lent gets an owner once it has been taken out of its name.
use std::{ffi::*, ptr::*};

#[link(name = "ssl")]
#[link(name = "crypto")]
unsafe extern "C" {
    fn X509_NAME_new() -> *mut c_void;
    fn X509_NAME_free(p: *mut c_void);
    fn X509_NAME_add_entry_by_txt(
        n: *mut c_void,
        f: *const c_char,
        t: c_int,
        b: *const c_char,
        l: c_int,
        loc: c_int,
        s: c_int,
    ) -> c_int;
    fn X509_NAME_get_entry(n: *mut c_void, i: c_int) -> *mut Entry;
    fn X509_NAME_delete_entry(n: *mut c_void, i: c_int) -> *mut Entry;
    fn X509_NAME_ENTRY_free(e: *mut Entry);
}

#[repr(C)]
struct Entry {
    _o: [u8; 0],
}

struct Name(*mut c_void);

impl Drop for Name {
    fn drop(&mut self) {
        unsafe {
            X509_NAME_free(self.0);
        }
    }
}

struct Owned(*mut Entry);

impl Drop for Owned {
    fn drop(&mut self) {
        unsafe {
            X509_NAME_ENTRY_free(self.0);
        }
    }
}

fn main() {
    unsafe {
        let name = Name(X509_NAME_new());
        X509_NAME_add_entry_by_txt(name.0, c"CN".as_ptr(), 0x1001, c"x".as_ptr(), -1, -1, 0);
        let entry = X509_NAME_get_entry(name.0, 0);
        X509_NAME_delete_entry(name.0, 0);
        let entry = Owned(entry);
    }
}
