//! A descriptor, and a mapping whose destructor needs a length.

use crate::{Path, Stream};
use cvol::Vol;
use std::ffi::{c_int, c_void};
use std::{io, ptr, slice};

/// A file that is open for reading.
#[derive(Debug)]
pub struct File {
    descriptor: Vol<c_int>,
}

impl File {
    /// Opens the file at `path`.
    pub fn open(path: &Path) -> io::Result<Self> {
        // SAFETY: a descriptor that `open` returns is ours to close.
        unsafe {
            let flags = libc::O_RDONLY | libc::O_CLOEXEC;
            let descriptor = Vol::new(crate::check(libc::open(path.as_c_str().as_ptr(), flags))?);
            descriptor.set_final_by_value(libc::close);
            Ok(Self { descriptor })
        }
    }

    /// The number of bytes in the file.
    pub fn size(&self) -> io::Result<usize> {
        // SAFETY: zero is a valid `stat`, and `fstat` writes one.
        unsafe {
            let status = Vol::<libc::stat>::zeroed(1);
            crate::check(libc::fstat(self.descriptor.get(), status.address().get()))?;
            usize::try_from(status.get().st_size).map_err(io::Error::other)
        }
    }

    /// Maps the whole file, which must not be empty, into memory.
    ///
    /// # Safety
    ///
    /// Nothing may change the file while the mapping, or a stream over it, is alive.
    pub unsafe fn map(&self) -> io::Result<Mapping> {
        let length = self.size()?;
        // SAFETY: the mapping is new, and is unmapped once.
        unsafe {
            let start =
                libc::mmap(ptr::null_mut(), length, libc::PROT_READ, libc::MAP_PRIVATE, self.descriptor.get(), 0);
            if start == libc::MAP_FAILED {
                return Err(io::Error::last_os_error());
            }
            let start = Vol::new(start);
            start.set_final_with(move |start| libc::munmap(start, length));
            Ok(Mapping { start, length })
        }
    }

    /// Reads the file through a stream, which takes over the descriptor.
    pub fn into_stream(self) -> io::Result<Stream> {
        // SAFETY: `fdopen` owns the descriptor only once it has succeeded.
        unsafe {
            let file = libc::fdopen(self.descriptor.get(), c"r".as_ptr());
            if !file.is_null() {
                self.descriptor.clear_final();
            }
            Stream::adopt(file)
        }
    }

    /// Closes the file, and reports the error that dropping it would hide.
    pub fn close(self) -> io::Result<()> {
        crate::close(self.descriptor)
    }
}

/// A file's bytes in memory.
#[derive(Debug)]
pub struct Mapping {
    start: Vol<*mut c_void>,
    length: usize,
}

impl Mapping {
    /// The bytes.
    pub fn as_bytes(&self) -> &[u8] {
        // SAFETY: they are mapped, and the maker of the mapping vouched that they do not change.
        unsafe { slice::from_raw_parts(self.start.get().cast(), self.length) }
    }

    /// A stream over the bytes, which keeps them mapped.
    pub fn stream(&self) -> io::Result<Stream> {
        // SAFETY: that many bytes are mapped until `start` is finalised.
        unsafe { Stream::over(&self.start, self.length) }
    }

    /// Unmaps the bytes. If a stream still reads them it fails, and the last stream unmaps them.
    pub fn close(self) -> io::Result<()> {
        crate::close(self.start)
    }
}
