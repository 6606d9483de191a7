//! Reads files for discovery, and records the version of each, so that its answers can be kept
//! until one changes.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use finalint_analyzer::Unreadable;

use crate::files::{Overlay, Version, disk};
use crate::paths;

pub(super) struct Reader<'a> {
    pub(super) overlay: &'a Overlay,
    /// The files and folders that the answers so far depend on.
    consulted: HashMap<PathBuf, Version>,
    /// What the file system has said of each path. Each member of a workspace asks about the same dependencies.
    existing: HashMap<OsString, bool>,
    resolved: HashMap<OsString, PathBuf>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(overlay: &'a Overlay) -> Reader<'a> {
        Reader { overlay, consulted: HashMap::new(), existing: HashMap::new(), resolved: HashMap::new() }
    }

    pub(super) fn into_consulted(self) -> HashMap<PathBuf, Version> {
        self.consulted
    }

    pub(super) fn consult(&mut self, path: &Path) -> &Version {
        let entry = self.consulted.entry(path.to_owned());
        entry.or_insert_with(|| Version::of(path, self.overlay))
    }

    pub(super) fn exists(&mut self, path: &Path) -> bool {
        *self.existing.entry(path.into()).or_insert_with(|| self.overlay.contains_key(path) || path.exists())
    }

    pub(super) fn resolve(&mut self, path: &Path) -> PathBuf {
        self.resolved.entry(path.into()).or_insert_with(|| paths::resolve(path)).clone()
    }

    pub(super) fn read(&mut self, path: &Path) -> Result<Arc<str>, Unreadable> {
        self.consult(path).read(path)
    }

    pub(super) fn read_bytes(&mut self, path: &Path) -> Result<Vec<u8>, Unreadable> {
        match self.consult(path) {
            Version::Overlaid(text) => Ok(text.as_bytes().to_vec()),
            Version::OnDisk(_) => disk::read_bytes(path),
        }
    }
}
