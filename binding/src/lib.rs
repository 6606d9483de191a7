//! A safe binding of libc's files, paths and patterns, as a worked example of [`cvol`].
//!
//! No type here implements `Drop`. Each holds volatiles, and their finalisers release what C made.
//!
//! ```
//! use cvol_posix::{Regex, Stream};
//!
//! let vowel = Regex::new(c"^[aeiou]")?;
//! let mut lines = Stream::from_bytes(b"apple\npear\norange\n")?.lines()?;
//! lines.retain(|line| vowel.is_match(line));
//! assert_eq!(lines, [c"apple", c"orange"]);
//! # Ok::<(), std::io::Error>(())
//! ```

#![cfg(target_os = "linux")]

mod directory;
mod file;
mod path;
mod regex;
mod stream;

pub use directory::{Directory, glob};
pub use file::{File, Mapping};
pub use path::Path;
pub use regex::{Regex, RegexCache};
pub use stream::Stream;

use std::ffi::c_int;
use std::io;

/// Turns the -1 of a failed call into the error that `errno` names.
fn check(status: c_int) -> io::Result<c_int> {
    if status < 0 { Err(io::Error::last_os_error()) } else { Ok(status) }
}

/// Runs the finaliser of `handle` now, unless a child still needs it.
fn close<T: Copy>(handle: cvol::Vol<T>) -> io::Result<()> {
    match handle.finalise() {
        Ok(status) => check(status).map(drop),
        Err(_) => Err(io::ErrorKind::ResourceBusy.into()),
    }
}
