//! Names that C lends, and that must be copied before their owner is finalised.

use crate::Path;
use cvol::Vol;
use std::ffi::CStr;
use std::io;

/// An open directory, which yields its names but for `.` and `..`.
#[derive(Debug)]
pub struct Directory {
    stream: Vol<*mut libc::DIR>,
}

impl Directory {
    /// Opens the directory at `path`.
    pub fn open(path: &Path) -> io::Result<Self> {
        // SAFETY: `opendir` returns null, or a stream that is ours to close.
        let stream = unsafe { Vol::adopt(libc::opendir(path.as_c_str().as_ptr()), libc::closedir) };
        Ok(Self { stream: stream.ok_or_else(io::Error::last_os_error)? })
    }
}

impl Iterator for Directory {
    type Item = Path;

    fn next(&mut self) -> Option<Path> {
        loop {
            // SAFETY: the entry lasts until the next `readdir`, and its name is copied before that.
            unsafe {
                let entry = libc::readdir(self.stream.get());
                if entry.is_null() {
                    return None;
                }
                let name = (&raw mut (*entry).d_name).cast();
                if ![c".", c".."].contains(&CStr::from_ptr(name)) {
                    return Some(Path::new(CStr::from_ptr(name)));
                }
            }
        }
    }
}

/// The paths that match a shell pattern, in order.
pub fn glob(pattern: &CStr) -> io::Result<Vec<Path>> {
    // SAFETY: `globfree` accepts a zeroed struct, and whatever `glob` leaves. Each match is copied before it runs.
    unsafe {
        let matches = Vol::<libc::glob_t>::zeroed(1);
        matches.set_final_in_place(libc::globfree);
        match libc::glob(pattern.as_ptr(), 0, None, matches.address().get()) {
            0 => {}
            libc::GLOB_NOMATCH => return Ok(Vec::new()),
            libc::GLOB_NOSPACE => return Err(io::ErrorKind::OutOfMemory.into()),
            _ => return Err(io::Error::last_os_error()),
        }
        let found = matches.get();
        Ok((0..found.gl_pathc).map(|index| Path::new(CStr::from_ptr(*found.gl_pathv.add(index)))).collect())
    }
}
