//! The dependencies' files that the packages of one run share.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Outcome, Version};

/// Every member of a workspace asks for all the files of the dependencies that it names. This lets them be read from
/// the disk once. It costs little memory, since the cache of indexes holds the same texts. A clone is the same shelf.
#[derive(Clone, Default)]
pub(crate) struct Shelf(Arc<Mutex<Entries>>);

type Entries = HashMap<OsString, (Version, Outcome)>;

impl Shelf {
    pub(super) fn get(&self, path: &Path) -> Option<(Version, Outcome)> {
        self.entries().get(path.as_os_str()).cloned()
    }

    pub(super) fn put(&self, path: &Path, version: &Version, outcome: &Outcome) {
        self.entries().entry(path.into()).or_insert_with(|| (version.clone(), outcome.clone()));
    }

    /// An entry is stored whole, so a panic elsewhere leaves none half made.
    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
