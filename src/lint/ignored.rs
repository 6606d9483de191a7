//! Finds the Rust that was left out because git ignores it, so that the user can be told.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::Report;
use crate::discover::{Selection, Unit};
use crate::paths::Language;

/// How far an ignored folder is searched. `node_modules` must not cost a full walk, and the price is
/// that Rust which lies deeper or later is not mentioned.
const SEARCHED_DEPTH: usize = 4;
const SEARCHED_ENTRIES: usize = 1000;

/// The ignored files and folders under the named paths that hold Rust, of which none was checked.
pub(super) fn unchecked(units: &[Unit], selection: &Selection, report: &Report) -> Vec<PathBuf> {
    let reached: HashSet<_> = report.checked.iter().flat_map(|file| file.ancestors()).collect();
    let ignored = units.iter().flat_map(|unit| unit.selected_ignored(selection));
    let mut paths: Vec<_> =
        ignored.filter(|path| !reached.contains(path.as_path()) && has_rust(path)).cloned().collect();
    paths.sort();
    paths.dedup();
    paths
}

fn has_rust(path: &Path) -> bool {
    let mut entries = WalkDir::new(path).max_depth(SEARCHED_DEPTH).into_iter().take(SEARCHED_ENTRIES).flatten();
    entries.any(|entry| Language::of(entry.path()) == Some(Language::Rust))
}
