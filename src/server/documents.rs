//! The open documents, and the names that the client knows files by.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::protocol::{Change, Encoding};
use crate::files::Overlay;
use crate::paths;

struct Document {
    uri: String,
    /// The path in the URI, whose links have not been followed.
    spelt: PathBuf,
    version: Option<i64>,
}

#[derive(Default)]
pub(super) struct Documents {
    open: BTreeMap<PathBuf, Document>,
    pub(super) overlay: Overlay,
}

impl Documents {
    /// A document that is not a file is passed over.
    pub(super) fn open(&mut self, uri: &str, version: Option<i64>, text: &str) {
        let Some(spelt) = paths::from_uri(uri) else {
            return;
        };
        let (path, uri) = (paths::resolve(&spelt), uri.to_owned());
        self.overlay.insert(path.clone(), text.into());
        self.open.insert(path, Document { uri, spelt, version });
    }

    pub(super) fn change(&mut self, uri: &str, version: Option<i64>, changes: Vec<Change>, encoding: Encoding) {
        let Some((path, document)) = self.open.iter_mut().find(|(_, open)| open.uri == uri) else {
            return;
        };
        document.version = version;
        if let Some(text) = self.overlay.get_mut(path) {
            for change in changes {
                *text = encoding.apply(text, change).into();
            }
        }
    }

    pub(super) fn close(&mut self, uri: &str) {
        if let Some(path) = self.path(uri) {
            self.open.remove(&path);
            self.overlay.remove(&path);
        }
    }

    pub(super) fn paths(&self) -> Vec<PathBuf> {
        self.open.keys().cloned().collect()
    }

    pub(super) fn path(&self, uri: &str) -> Option<PathBuf> {
        match self.open.iter().find(|(_, open)| open.uri == uri) {
            Some((path, _)) => Some(path.clone()),
            None => paths::from_uri(uri).map(|path| paths::resolve(&path)),
        }
    }

    pub(super) fn version(&self, uri: &str) -> Option<i64> {
        self.open.values().find(|open| open.uri == uri)?.version
    }

    /// The client's own URI for an open file. Another file is named through the same links as an
    /// open one near it, or the editor would take it for a stranger.
    pub(super) fn uri(&self, path: &Path) -> String {
        if let Some(document) = self.open.get(path) {
            return document.uri.clone();
        }
        let linked = self.open.iter().filter(|(real, open)| **real != open.spelt);
        let mut pairs = linked.flat_map(|(real, open)| real.ancestors().zip(open.spelt.ancestors()));
        let spelt = pairs.find_map(|(real, spelt)| {
            let spelt = spelt.join(path.strip_prefix(real).ok()?);
            (paths::resolve(&spelt) == path).then_some(spelt)
        });
        paths::to_uri(spelt.as_deref().unwrap_or(path))
    }
}
