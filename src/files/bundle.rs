//! Lists the C that a dependency bundles.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::paths::Language;

/// The folders whose C is no part of the library. It often defines the library's functions again, as mocks.
const ASIDE: &[&str] = &[
    "bench",
    "benches",
    "benchmark",
    "benchmarks",
    "demo",
    "demos",
    "doc",
    "docs",
    "example",
    "examples",
    "fuzz",
    "fuzzers",
    "samples",
    "test",
    "tests",
];

/// The C files under `folder`, in order. Links are not followed, so the walk ends.
pub(super) fn c_files(folder: &Path) -> Vec<PathBuf> {
    let is_aside = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() > 0 && entry.file_type().is_dir() && (name.starts_with('.') || ASIDE.contains(&&*name))
    };
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(|entry| !is_aside(entry));
    entries.flatten().map(DirEntry::into_path).filter(|path| Language::of(path) == Some(Language::C)).collect()
}
