//! Reading that cannot hang or exhaust memory.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::anyhow;
use finalint_analyzer::Unreadable;

use crate::paths::{self, Language};

/// The largest file that is read. SQLite's amalgamation has 10 MB.
const MAX_MEBIBYTES: u64 = 16;
const MAX_BYTES: u64 = MAX_MEBIBYTES << 20;

/// A file is binary if it has a zero among this many first bytes, which is git's test.
const SNIFFED_BYTES: usize = 8000;

pub(crate) fn read(path: &Path) -> Result<Arc<str>, Unreadable> {
    decode(&read_bytes(path)?, path).map_err(Unreadable::Refused)
}

pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>, Unreadable> {
    // Opening a named pipe would wait for a writer.
    let metadata = fs::metadata(path).map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(Unreadable::Refused("not a regular file".to_owned()));
    }
    check_size(metadata.len())?;
    let file = File::open(path).map_err(unreadable)?;
    read_bounded(file, metadata.len() as usize)
}

/// Reads `stream` as the text of the file at `path`.
pub(crate) fn read_stream(stream: impl Read, path: &Path) -> Result<Arc<str>, Unreadable> {
    decode(&read_bounded(stream, 0)?, path).map_err(Unreadable::Refused)
}

fn read_bounded(stream: impl Read, expected: usize) -> Result<Vec<u8>, Unreadable> {
    let mut bytes = Vec::with_capacity(expected + 1);
    let mut stream = stream.take(MAX_BYTES + 1);
    stream.read_to_end(&mut bytes).map_err(unreadable)?;
    check_size(bytes.len() as u64)?;
    Ok(bytes)
}

pub(crate) fn check_size(bytes: u64) -> Result<(), Unreadable> {
    if bytes > MAX_BYTES {
        let reason = format!("larger than the limit of {MAX_MEBIBYTES} MiB");
        return Err(Unreadable::Refused(reason));
    }
    Ok(())
}

pub(crate) fn is_too_large(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| check_size(metadata.len()).is_err())
}

fn decode(bytes: &[u8], path: &Path) -> Result<Arc<str>, String> {
    if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
        return Err("encoded as UTF-16; save it as UTF-8".to_owned());
    }
    if bytes[..bytes.len().min(SNIFFED_BYTES)].contains(&0) {
        return Err("a binary file".to_owned());
    }
    match str::from_utf8(bytes) {
        Ok(text) => Ok(text.into()),
        // C has no fixed encoding, and what is not ASCII stands in comments and strings.
        Err(_) if Language::of(path) == Some(Language::C) => Ok(String::from_utf8_lossy(bytes).into()),
        Err(error) => {
            let line = bytes[..error.valid_up_to()].split(|&b| b == b'\n').count();
            Err(format!("line {line} is not valid UTF-8"))
        }
    }
}

fn unreadable(error: io::Error) -> Unreadable {
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => Unreadable::Missing,
        _ => Unreadable::Refused(paths::cause(&error)),
    }
}

pub(crate) fn reason(unreadable: &Unreadable) -> &str {
    match unreadable {
        Unreadable::Refused(reason) => reason,
        _ => "no such file or directory",
    }
}

/// The error for a file that the command cannot do without.
pub(crate) fn read_error(path: &Path, unreadable: &Unreadable) -> anyhow::Error {
    anyhow!("cannot read {}: {}", paths::shown(path), reason(unreadable))
}

/// What tells, without reading it, that a file or a folder's listing has changed.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Stamp {
    modified: Option<SystemTime>,
    len: u64,
    /// Catches a file that was moved into place with its old time, or made readable.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

impl Stamp {
    pub(crate) fn of(path: &Path) -> Option<Stamp> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        let metadata = fs::metadata(path).ok()?;
        Some(Stamp {
            modified: metadata.modified().ok(),
            len: metadata.len(),
            #[cfg(unix)]
            inode: (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()),
        })
    }
}
