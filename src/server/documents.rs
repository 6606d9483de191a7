//! The open documents, and the names that the client knows files by.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::protocol::{Change, Encoding};
use crate::files::{Overlay, Source};
use crate::paths;

struct Document {
    source: Arc<Source>,
    /// The path in the URI, whose links have not been followed.
    spelt: PathBuf,
    version: Option<i32>,
    /// The number of the last edit to it, among the edits to all documents.
    last_edit: u64,
}

/// By URI. Through a link, one file can be open under several, each with a text of its own.
#[derive(Default)]
pub(super) struct Documents {
    open: BTreeMap<String, Document>,
    edits: u64,
}

impl Documents {
    /// A document that is not a file is passed over.
    pub(super) fn open(&mut self, uri: &str, version: Option<i32>, text: &str) {
        let Some(spelt) = paths::from_uri(uri) else {
            return;
        };
        self.edits += 1;
        let source = Source::new(&paths::resolve(&spelt), text.into());
        self.open.insert(uri.to_owned(), Document { source, spelt, version, last_edit: self.edits });
    }

    pub(super) fn change(&mut self, uri: &str, version: Option<i32>, changes: Vec<Change>, encoding: Encoding) {
        let Some(document) = self.open.get_mut(uri) else {
            return;
        };
        self.edits += 1;
        (document.version, document.last_edit) = (version, self.edits);
        for change in changes {
            document.source = Source::new(&document.source.path, encoding.apply(&document.source.saved, change).into());
        }
    }

    pub(super) fn close(&mut self, uri: &str) {
        self.open.remove(uri);
    }

    /// The text to analyse for each open file, which is the one that was opened or edited last.
    pub(super) fn overlay(&self) -> Overlay {
        let mut documents: Vec<_> = self.open.values().collect();
        documents.sort_by_key(|open| open.last_edit);
        documents.into_iter().map(|open| (open.source.path.clone(), open.source.saved.clone())).collect()
    }

    pub(super) fn is_open(&self, path: &Path) -> bool {
        self.of_file(path).next().is_some()
    }

    pub(super) fn source(&self, uri: &str) -> Option<&Arc<Source>> {
        Some(&self.open.get(uri)?.source)
    }

    pub(super) fn path(&self, uri: &str) -> Option<PathBuf> {
        match self.source(uri) {
            Some(source) => Some(source.path.clone()),
            None => paths::from_uri(uri).map(|path| paths::resolve(&path)),
        }
    }

    pub(super) fn version(&self, uri: &str) -> Option<i32> {
        self.open.get(uri)?.version
    }

    /// Every URI that the file is open under, or else its one [`uri`](Documents::uri).
    pub(super) fn uris(&self, path: &Path) -> Vec<String> {
        let open: Vec<_> = self.of_file(path).map(|(uri, _)| uri.clone()).collect();
        if open.is_empty() { vec![self.uri(path)] } else { open }
    }

    /// For an open file, the client's own URI of the text that is analysed. Another file is named through the same
    /// links as an open one near it, or the editor would take it for a stranger.
    pub(super) fn uri(&self, path: &Path) -> String {
        if let Some((uri, _)) = self.of_file(path).max_by_key(|(_, open)| open.last_edit) {
            return uri.clone();
        }
        let linked = self.open.values().filter(|open| open.source.path != open.spelt);
        let mut pairs = linked.flat_map(|open| open.source.path.ancestors().zip(open.spelt.ancestors()));
        let spelt = pairs.find_map(|(real, spelt)| {
            let spelt = spelt.join(path.strip_prefix(real).ok()?);
            (paths::resolve(&spelt) == path).then_some(spelt)
        });
        paths::to_uri(spelt.as_deref().unwrap_or(path))
    }

    fn of_file(&self, path: &Path) -> impl Iterator<Item = (&String, &Document)> {
        self.open.iter().filter(move |(_, open)| open.source.path == path)
    }
}
