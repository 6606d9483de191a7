//! Strings on C's heap, which C reads, replaces and cuts up.

use cvol::Vol;
use std::ffi::{CStr, CString, c_char, c_int};
use std::{io, ptr};

unsafe extern "C" {
    fn asprintf(out: *mut *mut c_char, format: *const c_char, ...) -> c_int;
    fn strsep(cursor: *mut *mut c_char, separators: *const c_char) -> *mut c_char;
}

/// A path in a block from `malloc`.
#[derive(Debug)]
pub struct Path {
    text: Vol<*mut c_char>,
}

/// A copy of `text` that C may change.
///
/// # Safety
///
/// `text` must be a C string.
unsafe fn duplicate(text: *const c_char) -> Vol<*mut c_char> {
    // SAFETY: `strdup` returns null, or a block that is ours to free.
    unsafe { Vol::adopt(libc::strdup(text), libc::free) }.expect("out of memory")
}

impl Path {
    /// Copies `text`.
    pub fn new(text: &CStr) -> Self {
        // SAFETY: it is a C string.
        Self { text: unsafe { duplicate(text.as_ptr()) } }
    }

    /// Takes over a string.
    ///
    /// # Safety
    ///
    /// `text` must be null, or a C string from `malloc` that nothing else frees.
    pub unsafe fn from_raw(text: *mut c_char) -> Option<Self> {
        // SAFETY: the caller vouches for it.
        unsafe { Vol::adopt(text, libc::free) }.map(|text| Self { text })
    }

    /// Gives the string up. The caller must `free` it.
    pub fn into_raw(self) -> *mut c_char {
        self.text.into_raw()
    }

    /// The path's text.
    pub fn as_c_str(&self) -> &CStr {
        // SAFETY: only a method that takes `&mut self` changes the string.
        unsafe { CStr::from_ptr(self.text.get()) }
    }

    /// Adds a slash and `name`.
    pub fn push(&mut self, name: &CStr) -> io::Result<()> {
        let joined = self.text.copy();
        // SAFETY: both are C strings. On success the cell holds a new block from `malloc`.
        unsafe {
            crate::check(asprintf(joined.address().get(), c"%s/%s".as_ptr(), self.text.get(), name.as_ptr()))?;
            joined.set_final(libc::free);
        }
        self.text = joined;
        Ok(())
    }

    /// Adds `suffix`, with no slash.
    pub fn append(&mut self, suffix: &CStr) {
        let size = self.as_c_str().count_bytes() + suffix.count_bytes() + 1;
        // SAFETY: `realloc` frees the old block, so the new one takes its place in the cell. It has room for both.
        unsafe {
            let grown = libc::realloc(self.text.get().cast(), size).cast::<c_char>();
            assert!(!grown.is_null(), "out of memory");
            self.text.set(grown);
            libc::strcat(grown, suffix.as_ptr());
        }
    }

    /// Makes the path absolute, with no link and no `..`.
    pub fn canonicalise(&mut self) -> io::Result<()> {
        // SAFETY: given no buffer, `realpath` returns null or a block from `malloc`.
        unsafe {
            let resolved = libc::realpath(self.text.get(), ptr::null_mut());
            self.text = Vol::adopt(resolved, libc::free).ok_or_else(io::Error::last_os_error)?;
        }
        Ok(())
    }

    /// The names between the slashes.
    pub fn components(&self) -> Vec<CString> {
        let mut components = Vec::new();
        // SAFETY: `strsep` cuts up a copy of the text, and moves a cursor that has no finaliser.
        unsafe {
            let scratch = duplicate(self.text.get());
            let cursor = scratch.copy();
            while !cursor.get().is_null() {
                let name = CStr::from_ptr(strsep(cursor.address().get(), c"/".as_ptr()));
                if !name.is_empty() {
                    components.push(name.to_owned());
                }
            }
        }
        components
    }

    /// What follows the last dot of the last name.
    pub fn extension(&self) -> Option<CString> {
        let name = self.components().pop()?;
        let name: Vol<*const c_char> = Vol::from_c_str(&name).cast_const();
        // SAFETY: the dot is inside `name`, and at least a NUL follows it.
        unsafe {
            let dot = libc::strrchr(name.get(), b'.'.into());
            if dot.is_null() { None } else { Some(CStr::from_ptr(dot.add(1)).to_owned()) }
        }
    }
}

impl Clone for Path {
    fn clone(&self) -> Self {
        Self::new(self.as_c_str())
    }
}
