//! Which files are reported on.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Home, Unit};
use crate::paths::{self, Language};

/// What the user's paths select.
#[derive(Default)]
pub(crate) struct Selection {
    /// The paths, and the members of the workspaces under them.
    pub(super) named: HashSet<PathBuf>,
    /// What the walks passed over: build folders, and what git ignores.
    pub(super) left_out: HashSet<PathBuf>,
}

impl Selection {
    pub(crate) fn names(&self, path: &Path) -> bool {
        self.named.contains(path)
    }

    /// Whether `path` is named, or under a named folder with nothing left out in between.
    pub(crate) fn contains(&self, path: &Path) -> bool {
        let decides = |path: &&Path| self.named.contains(*path) || self.left_out.contains(*path);
        let nearest = path.ancestors().find(decides);
        nearest.is_some_and(|path| self.named.contains(path))
    }

    /// Whether `path` is named or under a named folder, even if a walk left it out.
    pub(crate) fn covers(&self, path: &Path) -> bool {
        path.ancestors().any(|path| self.named.contains(path))
    }
}

impl Unit {
    /// Whether to report on `file`, given that a crate of this unit declares it. rustc compiles such a
    /// file whatever `.gitignore` says and wherever it lies, so selecting a package selects them all.
    pub(crate) fn selects_declared(&self, selection: &Selection, file: &Path) -> bool {
        let is_whole = matches!(&self.home, Home::Package(folder) if selection.contains(folder));
        (is_whole || selection.covers(file)) && !self.project.excludes(file)
    }

    /// Whether a Rust file that the analysis asked for is the unit's own, and no dependency's.
    pub(crate) fn has_file(&self, file: &Path) -> bool {
        self.package.rust_files.binary_search_by(|listed| listed.as_path().cmp(file)).is_ok()
            || self.is_unlisted_module(file)
    }

    /// Whether `file`, which the analysis asked for, is one of the unit's own Rust files that the walk
    /// did not list. Only `mod`, `#[path]` or `include!` can have led to it.
    pub(crate) fn is_unlisted_module(&self, file: &Path) -> bool {
        Language::of(file) != Some(Language::C)
            && self.package.rust_files.binary_search_by(|listed| listed.as_path().cmp(file)).is_err()
            && !self.is_of_dependency(file)
    }

    /// Whether `file` is of a dependency from a registry or from git.
    pub(crate) fn is_fetched(&self, file: &Path) -> bool {
        let mut folders = self.package.crates.iter().flat_map(|krate| &krate.fetched).flat_map(|it| &it.c_folders);
        folders.any(|folder| file.starts_with(folder) && !self.home.folder().starts_with(folder))
    }

    /// A file is taken to belong to the crate whose package, or whose root file, is in the nearest
    /// folder above it.
    fn is_of_dependency(&self, file: &Path) -> bool {
        let crates = &self.package.crates;
        for folder in file.ancestors() {
            let here = crates.iter().filter(|krate| {
                krate.manifest_dir.as_deref() == Some(folder) || paths::folder_of(&krate.root) == folder
            });
            if let Some(is_own) = here.map(|krate| krate.checked).max() {
                return !is_own;
            }
        }
        false
    }
}
