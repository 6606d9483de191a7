//! An iterator copies the handle that its owner closes, and has no lifetime.
//! Only valgrind can judge this.
use std::ffi::{CStr, c_char, c_int, c_void};

pub enum Dir {}

unsafe extern "C" {
    fn opendir(path: *const c_char) -> *mut Dir;
    fn readdir(dir: *mut Dir) -> *mut c_void;
    fn closedir(dir: *mut Dir) -> c_int;
}

pub struct Folder {
    raw: *mut Dir,
}

impl Drop for Folder {
    fn drop(&mut self) {
        unsafe { closedir(self.raw) };
    }
}

pub struct Entries {
    dir: *mut Dir,
}

impl Folder {
    pub fn open(path: &CStr) -> Option<Folder> {
        let raw = unsafe { opendir(path.as_ptr()) };
        if raw.is_null() { None } else { Some(Folder { raw }) }
    }

    pub fn entries(&mut self) -> Entries {
        Entries { dir: self.raw } //~ outlives-owner
    }
}

impl Iterator for Entries {
    type Item = ();

    fn next(&mut self) -> Option<()> {
        (!unsafe { readdir(self.dir) }.is_null()).then_some(())
    }
}

include!(concat!("iterator_copies_handle", ".inc"));

fn main() {
    let folder = Folder::open(c"/").unwrap();
    list_after_closing(folder);
}
