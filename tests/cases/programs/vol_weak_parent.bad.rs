//! A child reaches its parent through a `Weak`, and `strsep` moves the parent's finalised pointer along.
use cvol::Vol;
use std::ffi::{CStr, c_char};
use std::rc::{Rc, Weak};

unsafe extern "C" {
    fn strsep(text: *mut *mut c_char, separators: *const c_char) -> *mut c_char;
}

struct Folder {
    path: Vol<*mut c_char>,
    files: Vec<File>,
}

struct File {
    parent: Weak<Folder>,
}

impl File {
    fn print_root(&self) {
        let Some(parent) = self.parent.upgrade() else { return };
        unsafe {
            let root = strsep(parent.path.address().get(), c"/".as_ptr()); //~ overwritten-by-call
            libc::puts(root);
        }
    }
}

fn owned(text: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let copy = Vol::new(libc::strdup(text.as_ptr()));
        copy.set_final(libc::free);
        copy
    }
}

fn main() {
    let folder = Rc::new_cyclic(|me| Folder { path: owned(c"usr/share/doc"), files: vec![File { parent: me.clone() }] });
    for file in &folder.files {
        file.print_root();
    }
}
