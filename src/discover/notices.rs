//! What could not be read of a unit's dependencies from a registry or from git, and how the user is told.

use std::collections::BTreeSet;

use super::Unit;
use crate::lint::Skipped;

/// How many packages a notice names. The rest are counted.
const NAMES_SHOWN: usize = 3;

/// Why the analysis knows less of a unit's dependencies than it might.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Shortfall {
    /// The user asked for that.
    TurnedOff,
    /// This package is not in the lock file, or not on disk.
    NotFetched(String),
    /// A lock file, or a dependency's manifest or contracts, cannot be used.
    Broken(Skipped),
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
