//! Which files are reported on.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use finalint_analyzer::Crate;

use super::{Home, Unit};
use crate::paths::{self, Language};

/// What the user's paths select.
#[derive(Default)]
pub(crate) struct Selection {
    /// The paths, and the members of the workspaces under them.
    pub(super) named: HashSet<PathBuf>,
    /// What the walks passed over: build folders, and what git ignores.
    pub(super) left_out: HashSet<PathBuf>,
    /// When packages are chosen as cargo chooses them: the others that lie inside those.
    pub(super) unchosen: HashSet<PathBuf>,
    /// The root of the workspace, if all its members were chosen so.
    pub(super) workspace: Option<PathBuf>,
}

impl Selection {
    pub(crate) fn names(&self, path: &Path) -> bool {
        self.named.contains(path)
    }

    /// Whether `path` is named, or under a named folder with nothing left out in between.
    pub(crate) fn contains(&self, path: &Path) -> bool {
        let decides = |path: &&Path| [&self.named, &self.left_out, &self.unchosen].iter().any(|it| it.contains(*path));
        let nearest = path.ancestors().find(decides);
        nearest.is_some_and(|path| self.named.contains(path))
    }

    /// Whether `path` is named or under a named folder, even if a walk left it out.
    pub(crate) fn covers(&self, path: &Path) -> bool {
        let nearest = path.ancestors().find(|path| self.named.contains(*path) || self.unchosen.contains(*path));
        nearest.is_some_and(|path| self.named.contains(path))
    }

    /// Whether every package in and under `folder` is selected.
    pub(crate) fn has_all_of(&self, folder: &Path) -> bool {
        let is_in = |root: &PathBuf| folder.starts_with(root);
        (self.covers(folder) || self.workspace.as_ref().is_some_and(is_in))
            && !self.unchosen.iter().any(|other| other.starts_with(folder))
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
    pub(crate) fn is_of_dependency(&self, file: &Path) -> bool {
        file.ancestors().find_map(|folder| self.crate_folders.0.get(folder.as_os_str())) == Some(&false)
    }
}

/// The folders of crates' packages and root files, each with whether a checked crate is among those there.
#[derive(Default)]
pub(super) struct CrateFolders(HashMap<OsString, bool>);

impl CrateFolders {
    pub(super) fn of(crates: &[Crate]) -> CrateFolders {
        let mut folders = HashMap::new();
        for krate in crates {
            for folder in krate.manifest_dir.as_deref().into_iter().chain([paths::folder_of(&krate.root)]) {
                *folders.entry(folder.into()).or_default() |= krate.checked;
            }
        }
        CrateFolders(folders)
    }
}
