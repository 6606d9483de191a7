//! A struct that C initialises in place, and a collection of them.

use cvol::Vol;
use std::collections::HashMap;
use std::ffi::{CStr, CString, c_int};
use std::ops::Range;
use std::{io, ptr};

/// A compiled extended regular expression. Clones share it.
#[derive(Clone, Debug)]
pub struct Regex {
    compiled: Vol<libc::regex_t>,
}

impl Regex {
    /// Compiles `pattern`.
    pub fn new(pattern: &CStr) -> io::Result<Self> {
        // SAFETY: zero is a valid `regex_t`, and only one that was compiled gets a finaliser.
        unsafe {
            let compiled = Vol::zeroed(1);
            compile(&compiled, pattern)?;
            compiled.set_final_in_place(libc::regfree);
            Ok(Self { compiled })
        }
    }

    /// Compiles `pattern` in place of the old one, which stays if that fails.
    pub fn set_pattern(&mut self, pattern: &CStr) -> io::Result<()> {
        *self = Self::new(pattern)?;
        Ok(())
    }

    /// Where the first match is in `text`.
    pub fn find(&self, text: &CStr) -> Option<Range<usize>> {
        let mut found = libc::regmatch_t { rm_so: 0, rm_eo: 0 };
        // SAFETY: the pattern is compiled, and there is room for one match.
        let status = unsafe { libc::regexec(self.compiled.address().get(), text.as_ptr(), 1, &mut found, 0) };
        (status == 0).then_some(found.rm_so as usize..found.rm_eo as usize)
    }

    /// Whether `text` has a match.
    pub fn is_match(&self, text: &CStr) -> bool {
        self.find(text).is_some()
    }
}

/// # Safety
///
/// `place` must have no finaliser.
unsafe fn compile(place: &Vol<libc::regex_t>, pattern: &CStr) -> io::Result<()> {
    // SAFETY: `regcomp` fills the struct.
    match unsafe { libc::regcomp(place.address().get(), pattern.as_ptr(), libc::REG_EXTENDED) } {
        0 => Ok(()),
        code => Err(io::Error::new(io::ErrorKind::InvalidInput, describe(code))),
    }
}

fn describe(code: c_int) -> String {
    let mut message = [0; 128];
    // SAFETY: `regerror` writes a C string that fits.
    unsafe {
        libc::regerror(code, ptr::null(), message.as_mut_ptr(), message.len());
        CStr::from_ptr(message.as_ptr()).to_string_lossy().into_owned()
    }
}

/// Compiles each pattern once, and starts afresh when it is full.
#[derive(Debug)]
pub struct RegexCache {
    patterns: HashMap<CString, Regex>,
    capacity: usize,
}

impl RegexCache {
    /// A cache that keeps at most `capacity` patterns.
    pub fn new(capacity: usize) -> Self {
        Self { patterns: HashMap::new(), capacity }
    }

    /// Whether `text` has a match of `pattern`.
    pub fn is_match(&mut self, pattern: &CStr, text: &CStr) -> io::Result<bool> {
        if !self.patterns.contains_key(pattern) {
            self.patterns.insert(pattern.to_owned(), Regex::new(pattern)?);
        }
        let compiled = self.patterns[pattern].compiled.address();
        if self.patterns.len() > self.capacity {
            self.patterns.clear();
        }
        // SAFETY: the address keeps the pattern alive, even if the cache has let it go.
        Ok(unsafe { libc::regexec(compiled.get(), text.as_ptr(), 0, ptr::null_mut(), 0) } == 0)
    }
}
