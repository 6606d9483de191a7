//! Whether a run has seen all the code that a configuration may be for.

use std::fs;
use std::path::Path;

use crate::discover::{Home, Selection, Unit};
use crate::paths::Language;

pub(in crate::lint) struct Scope<'a> {
    /// Those that were analysed.
    pub(in crate::lint) units: &'a [&'a Unit],
    pub(in crate::lint) selection: &'a Selection,
    /// Whether a path or a package could not be checked.
    pub(in crate::lint) has_errors: bool,
}

impl Scope<'_> {
    /// Whether it has seen all that the configuration in `folder` may be for.
    pub(super) fn is_all_of(&self, folder: &Path) -> bool {
        if self.has_errors {
            return false;
        }
        if self.units.iter().any(|unit| unit.home.folder().starts_with(folder)) {
            return self.covers(folder);
        }
        // `--config` names a file from elsewhere, which is taken to be for the workspaces that it is used on.
        self.units.iter().all(|unit| self.covers(unit.surroundings.workspace.as_deref().unwrap_or(unit.home.folder())))
    }

    /// Naming one file of a package has all of the package analysed.
    fn covers(&self, folder: &Path) -> bool {
        let is_alone = |unit: &&Unit| match &unit.home {
            Home::Package(home) => home == folder && !unit.surroundings.has_nested,
            Home::Files(home) => home == folder && has_only(folder, unit),
            Home::Folder(_) => false,
        };
        self.selection.has_all_of(folder) || self.units.iter().any(is_alone)
    }
}

/// Whether the folder has no Rust but the unit's, and no folder that may have some.
fn has_only(folder: &Path, unit: &Unit) -> bool {
    let is_other = |path: &Path| {
        path.is_dir()
            || (Language::of(path) == Some(Language::Rust) && !unit.package.rust_files.iter().any(|it| it == path))
    };
    fs::read_dir(folder).is_ok_and(|mut entries| entries.all(|entry| entry.is_ok_and(|entry| !is_other(&entry.path()))))
}
