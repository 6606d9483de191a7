//! The text of files: from the disk, or from an overlay that stands in for it.

mod bundle;
pub(crate) mod disk;
mod shelf;
mod source;
mod update;

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use finalint_analyzer::{Location, Sources, Unreadable};

use disk::Stamp;
pub(crate) use shelf::Shelf;
pub(crate) use source::{Source, Span, without_lone_cr};
pub(crate) use update::update;

/// Text that takes the place of what is on disk: unsaved buffers, standard input, pending fixes.
pub(crate) type Overlay = HashMap<PathBuf, Arc<str>>;

/// Which version of a file was read.
#[derive(Clone)]
pub(crate) enum Version {
    Overlaid(Arc<str>),
    OnDisk(Option<Stamp>),
}

impl Version {
    pub(crate) fn of(path: &Path, overlay: &Overlay) -> Version {
        match overlay.get(path) {
            Some(text) => Version::Overlaid(text.clone()),
            None => Version::OnDisk(Stamp::of(path)),
        }
    }

    pub(crate) fn is_current(&self, path: &Path, overlay: &Overlay) -> bool {
        match (self, Version::of(path, overlay)) {
            (Version::Overlaid(old), Version::Overlaid(new)) => Arc::ptr_eq(old, &new),
            (Version::OnDisk(old), Version::OnDisk(new)) => *old == new,
            _ => false,
        }
    }

    pub(crate) fn read(&self, path: &Path) -> Result<Arc<str>, Unreadable> {
        match self {
            Version::Overlaid(text) => disk::check_size(text.len() as u64).map(|()| text.clone()),
            Version::OnDisk(_) => disk::read(path),
        }
    }
}

type Outcome = Result<Arc<Source>, Unreadable>;

struct Entry {
    version: Version,
    outcome: Outcome,
    /// Whether the latest analysis asked for the file.
    asked: bool,
    /// Whether it came from the shelf.
    is_shared: bool,
}

/// The files that one package's analysis has asked for. Each is read once, so that a finding's
/// offsets always refer to the text that is shown with it.
pub(crate) struct Files {
    overlay: Overlay,
    entries: RefCell<HashMap<PathBuf, Entry>>,
    shelf: Option<Shelf>,
}

impl Files {
    pub(crate) fn new(overlay: &Overlay) -> Files {
        Files { overlay: overlay.clone(), entries: RefCell::default(), shelf: None }
    }

    /// Takes from the shelf the files that are on it. All who use one shelf must have the same overlay.
    pub(crate) fn reading_from(self, shelf: &Shelf) -> Files {
        Files { shelf: Some(shelf.clone()), ..self }
    }

    /// Puts on the shelf the files that were read and that pass the test.
    pub(crate) fn share(&self, is_wanted: impl Fn(&Path) -> bool) {
        let Some(shelf) = &self.shelf else { return };
        for (path, entry) in self.entries.borrow().iter().filter(|(path, entry)| !entry.is_shared && is_wanted(path)) {
            shelf.put(path, &entry.version, &entry.outcome);
        }
    }

    /// Forgets the files that have changed, and says whether there were any.
    pub(crate) fn refresh(&mut self, overlay: &Overlay) -> bool {
        self.overlay.clone_from(overlay);
        self.shelf = None;
        let entries = self.entries.get_mut();
        let before = entries.len();
        entries.retain(|path, entry| entry.asked && entry.version.is_current(path, overlay));
        entries.len() < before
    }

    /// Starts a new record of what is asked for.
    pub(crate) fn begin_analysis(&mut self) {
        for entry in self.entries.get_mut().values_mut() {
            entry.asked = false;
        }
    }

    /// What the latest analysis asked for, in no order.
    pub(crate) fn asked(&self) -> Vec<(PathBuf, Outcome)> {
        let entries = self.entries.borrow();
        let asked = entries.iter().filter(|(_, entry)| entry.asked);
        asked.map(|(path, entry)| (path.clone(), entry.outcome.clone())).collect()
    }

    /// The place that `location` names. A file that has no text counts as empty.
    pub(crate) fn span(&self, location: &Location) -> Span {
        let source = self.source(&location.path);
        let source = source.unwrap_or_else(|_| Source::new(&location.path, "".into()));
        Span::new(source, location.range.clone())
    }

    fn source(&self, path: &Path) -> Outcome {
        let mut entries = self.entries.borrow_mut();
        if let Some(entry) = entries.get_mut(path) {
            entry.asked = true;
            return entry.outcome.clone();
        }
        let shared = self.shelf.as_ref().and_then(|shelf| shelf.get(path));
        let is_shared = shared.is_some();
        let (version, outcome) = shared.unwrap_or_else(|| {
            let version = Version::of(path, &self.overlay);
            let outcome = version.read(path).map(|text| Source::new(path, text));
            (version, outcome)
        });
        let entry = Entry { version, outcome: outcome.clone(), asked: true, is_shared };
        entries.insert(path.to_owned(), entry);
        outcome
    }
}

impl Sources for Files {
    fn read(&self, path: &Path) -> Result<Arc<str>, Unreadable> {
        self.source(path).map(|source| source.text.clone())
    }

    fn c_files(&self, folder: &Path) -> Vec<PathBuf> {
        bundle::c_files(folder)
    }
}
