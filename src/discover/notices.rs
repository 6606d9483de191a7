//! What could not be read of a unit's dependencies, and how the user is told.

use std::collections::BTreeSet;

use super::Unit;
use super::manifest::{self, Manifest};
use crate::lint::Skipped;

/// How many packages a notice names. The rest are counted.
const NAMES_SHOWN: usize = 3;

/// How many dependencies of one package are read, the nearest first. A chain of re-exports takes cubic time.
pub(super) const MAX_DEPENDENCIES: usize = 1000;

/// Why the analysis knows less of a unit's dependencies than it might.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Shortfall {
    /// The user asked for that.
    TurnedOff,
    /// This package is not in the lock file, or not on disk.
    NotFetched(String),
    /// A lock file, or a dependency's manifest, source or contracts, cannot be used in full.
    Broken(Skipped),
}

impl Shortfall {
    pub(super) fn too_many_dependencies(package: &Manifest) -> Shortfall {
        let reason = format!("it has more than {MAX_DEPENDENCIES} dependencies to read; the farthest are not read");
        Shortfall::Broken(Skipped::file(&package.path(manifest::FILE_NAME), reason))
    }
}

impl Unit {
    /// If not, a suppression or a baseline entry that matches nothing may still be needed.
    pub(crate) fn has_all_dependencies(&self) -> bool {
        self.shortfalls.is_empty()
    }
}

/// The lines that tell of the units' shortfalls. One covers all that was not fetched.
pub(crate) fn notices<'a>(units: impl IntoIterator<Item = &'a Unit>) -> Vec<String> {
    let shortfalls: BTreeSet<_> = units.into_iter().flat_map(|unit| &unit.shortfalls).collect();
    let (mut lines, mut missing) = (Vec::new(), Vec::new());
    for shortfall in shortfalls {
        match shortfall {
            Shortfall::TurnedOff => {}
            Shortfall::Broken(file) => lines.push(file.to_string()),
            Shortfall::NotFetched(package) => missing.push(format!("`{package}`")),
        }
    }
    if !missing.is_empty() {
        let more = missing.split_off(missing.len().min(NAMES_SHOWN)).len();
        let more = if more > 0 { format!(" and {more} more") } else { String::new() };
        lines.push(format!("`cargo fetch` would let finalint see more: it cannot find {}{more}", missing.join(", ")));
    }
    lines
}
