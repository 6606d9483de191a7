//! `?` converts an error number with a `From` that adopts the string which `strerror` only lends.
use std::ffi::{CStr, c_char, c_int};

struct Errno(c_int);

struct Error {
    message: *mut c_char,
}

impl Drop for Error {
    fn drop(&mut self) {
        unsafe { libc::free(self.message.cast()) }
    }
}

impl From<Errno> for Error {
    fn from(Errno(number): Errno) -> Error {
        Error { message: unsafe { libc::strerror(number) } } //~ finalises-unowned
    }
}

fn access(path: &CStr) -> Result<(), Errno> {
    match unsafe { libc::access(path.as_ptr(), libc::R_OK) } {
        0 => Ok(()),
        _ => Err(Errno(libc::ENOENT)),
    }
}

fn load(path: &CStr) -> Result<(), Error> {
    access(path)?;
    println!("loaded");
    Ok(())
}

fn main() {
    if let Err(error) = load(c"") {
        unsafe { libc::puts(error.message) };
    }
}
