//! Places in files, as reports give them.

use std::ops::Range;
use std::path::PathBuf;

/// A stretch of a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Location {
    /// The path that the text was read by.
    pub path: PathBuf,
    /// Byte offsets into the text, on character boundaries.
    pub range: Range<usize>,
}

impl Location {
    /// The bytes `range` of the file at `path`.
    pub fn new(path: PathBuf, range: Range<usize>) -> Location {
        Location { path, range }
    }
}
