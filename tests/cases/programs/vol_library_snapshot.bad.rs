//! A library with no caller: each tag in the caller's slice is copied, and the copy gets a finaliser too.
use cvol::Vol;
use std::ffi::{CStr, c_char};

pub struct Tag {
    name: Vol<*mut c_char>,
}

impl Tag {
    pub fn new(name: &CStr) -> Tag {
        let name = Vol::new(unsafe { libc::strdup(name.as_ptr()) });
        unsafe { name.set_final(libc::free) };
        Tag { name }
    }
}

pub struct Snapshot {
    names: Vec<Vol<*mut c_char>>,
}

impl Snapshot {
    pub fn of(tags: &[Tag]) -> Snapshot {
        let mut names = Vec::with_capacity(tags.len());
        for tag in tags {
            let name = tag.name.copy();
            unsafe { name.set_final(libc::free) }; //~ double-finalise
            names.push(name);
        }
        Snapshot { names }
    }

    pub fn count(&self) -> usize {
        self.names.len()
    }
}

include!(concat!("vol_library_snapshot", ".inc"));
