//! A child that needs its parent, and a buffer that C replaces as it pleases.

use crate::Path;
use cvol::Vol;
use std::ffi::{CStr, CString, c_char};
use std::io;

/// Room for most lines.
const FIRST_CAPACITY: usize = 256;

/// A buffered stream of text.
#[derive(Debug)]
pub struct Stream {
    file: Vol<*mut libc::FILE>,
    /// The buffer of `getline`, and its size.
    line: Vol<*mut c_char>,
    capacity: Vol<usize>,
}

impl Stream {
    /// Opens the file at `path`, in one of the modes of `fopen`.
    pub fn open(path: &Path, mode: &CStr) -> io::Result<Self> {
        // SAFETY: `fopen` returns null or a new stream.
        unsafe { Self::adopt(libc::fopen(path.as_c_str().as_ptr(), mode.as_ptr())) }
    }

    /// Reads a copy of `bytes`.
    pub fn from_bytes(bytes: &[u8]) -> io::Result<Self> {
        // SAFETY: the copy has that many bytes.
        unsafe { Self::over(&Vol::from_bytes(bytes), bytes.len()) }
    }

    /// # Safety
    ///
    /// `file` must be null, with `errno` set, or a stream that nothing else closes.
    pub(crate) unsafe fn adopt(file: *mut libc::FILE) -> io::Result<Self> {
        // SAFETY: the caller vouches for the stream. `free` accepts whatever `getline` stores.
        unsafe {
            let file = Vol::adopt(file, libc::fclose).ok_or_else(io::Error::last_os_error)?;
            let line = Vol::adopt(libc::malloc(FIRST_CAPACITY).cast(), libc::free).ok_or(io::ErrorKind::OutOfMemory)?;
            Ok(Self { file, line, capacity: Vol::new(FIRST_CAPACITY) })
        }
    }

    /// # Safety
    ///
    /// `buffer` must point at `length` bytes for as long as it lives.
    pub(crate) unsafe fn over<T>(buffer: &Vol<*mut T>, length: usize) -> io::Result<Self> {
        // SAFETY: the stream only reads the buffer, and keeps it alive.
        let stream = unsafe { Self::adopt(libc::fmemopen(buffer.get().cast(), length, c"r".as_ptr())) }?;
        stream.file.keep_alive(buffer);
        Ok(stream)
    }

    /// The next line, up to its line feed or its first NUL, or `None` at the end.
    pub fn read_line(&mut self) -> io::Result<Option<CString>> {
        // SAFETY: `getline` frees the buffer that it replaces, so it gets the finalised cell and no copy.
        unsafe {
            let line = self.line.address();
            if libc::getline(line.get(), self.capacity.address().get(), self.file.get()) < 0 {
                return if libc::feof(self.file.get()) != 0 { Ok(None) } else { Err(io::Error::last_os_error()) };
            }
            let text = *line.get();
            *text.add(libc::strcspn(text, c"\n".as_ptr())) = 0;
            Ok(Some(CStr::from_ptr(text).to_owned()))
        }
    }

    /// The lines that are left.
    pub fn lines(mut self) -> io::Result<Vec<CString>> {
        std::iter::from_fn(|| self.read_line().transpose()).collect()
    }

    /// Writes `text`, which may stay in the buffer until the stream is closed.
    pub fn write(&mut self, text: &CStr) -> io::Result<()> {
        // SAFETY: the stream is open.
        crate::check(unsafe { libc::fputs(text.as_ptr(), self.file.get()) }).map(drop)
    }

    /// Closes the stream, and reports a failure to write what was buffered.
    pub fn close(self) -> io::Result<()> {
        crate::close(self.file)
    }
}
