//! The texts that spans point into.

use std::cell::RefCell;
use std::num::NonZeroU32;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::base::location::Location;
use crate::base::sync::Counter;

/// One version of one file. Its number depends on which thread lexed it first, so it has no order.
///
/// Numbers start at 1, so that an `Option<Span>` is no larger than a `Span`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FileId(NonZeroU32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub(crate) file: FileId,
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    pub(crate) fn start_of(file: FileId) -> Span {
        Span { file, start: 0, end: 0 }
    }

    /// What spans are sorted by. It leaves out the file, whose id has no order.
    pub(crate) fn offsets(self) -> (u32, u32) {
        (self.start, self.end)
    }

    pub(crate) fn contains(self, other: Span) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }
}

struct File {
    /// `None` for a model of a library, which is part of the analyzer.
    path: Option<Arc<Path>>,
    content: Content,
}

enum Content {
    Current(Arc<str>),
    /// The text was edited: the bytes from `from` on are `shift` further along in `next`.
    Edited {
        next: FileId,
        from: u32,
        shift: i32,
    },
}

/// The files of one package. Spans outlive edits: one into an old version is carried forward when it is shown.
#[derive(Default)]
pub(crate) struct Files {
    ids: Counter,
    files: RefCell<FxHashMap<FileId, File>>,
}

impl Files {
    /// Packages that share tokens number their files with the same counter.
    pub(crate) fn numbered_by(ids: &Counter) -> Files {
        Files { ids: ids.clone(), files: RefCell::default() }
    }

    pub(crate) fn add(&self, path: Option<&Path>, text: Arc<str>) -> FileId {
        let file = FileId(NonZeroU32::MIN.saturating_add(self.ids.take()));
        self.adopt(file, path, &text);
        file
    }

    /// Takes in a file that another package may have added first.
    pub(crate) fn adopt(&self, file: FileId, path: Option<&Path>, text: &Arc<str>) {
        let new = || File { path: path.map(Arc::from), content: Content::Current(text.clone()) };
        self.files.borrow_mut().entry(file).or_insert_with(new);
    }

    /// Records that `file` now reads `text`, in which its bytes from `from` on have moved.
    pub(crate) fn edit(&self, file: FileId, text: Arc<str>, from: usize) -> FileId {
        let shift = text.len() as i32 - self.text(file).len() as i32;
        let next = self.add(self.path(file).as_deref(), text);
        let edited = Content::Edited { next, from: from as u32, shift };
        self.files.borrow_mut().entry(file).and_modify(|old| old.content = edited);
        next
    }

    pub(crate) fn path(&self, file: FileId) -> Option<Arc<Path>> {
        self.files.borrow()[&file].path.clone()
    }

    pub(crate) fn is_model(&self, file: FileId) -> bool {
        self.files.borrow()[&file].path.is_none()
    }

    pub(crate) fn is_version_of(&self, file: FileId, path: &Path) -> bool {
        self.files.borrow()[&file].path.as_deref().is_some_and(|own| own.as_os_str() == path.as_os_str())
    }

    /// The latest text of the file.
    pub(crate) fn text(&self, mut file: FileId) -> Arc<str> {
        loop {
            match &self.files.borrow()[&file].content {
                Content::Current(text) => return text.clone(),
                Content::Edited { next, .. } => file = *next,
            }
        }
    }

    /// Where the span is in the latest text.
    pub(crate) fn current(&self, mut span: Span) -> Span {
        while let Content::Edited { next, from, shift } = self.files.borrow()[&span.file].content {
            let start = if span.start >= from { shift } else { 0 };
            let end = if span.end > from || start != 0 { shift } else { 0 };
            span = Span {
                file: next,
                start: span.start.saturating_add_signed(start),
                end: span.end.saturating_add_signed(end),
            };
        }
        span
    }

    /// Where the user can see the span, unless it is in a model.
    pub(crate) fn locate(&self, span: Span) -> Option<Location> {
        let span = self.current(span);
        let text = self.text(span.file);
        let start = text.floor_char_boundary(span.start as usize);
        let end = text.floor_char_boundary(span.end as usize).max(start);
        Some(Location::new(self.path(span.file)?.to_path_buf(), start..end))
    }

    /// The code at the span.
    pub(crate) fn snippet(&self, span: Span) -> String {
        let span = self.current(span);
        self.text(span.file).get(span.start as usize..span.end as usize).unwrap_or("").to_owned()
    }

    /// A place that no user sees: the start of the first model.
    pub(crate) fn nowhere() -> Span {
        Span::start_of(FileId(NonZeroU32::MIN))
    }
}

/// Resolves `.` and `..` without asking the file system.
pub(crate) fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => drop(normal.pop()),
            other => normal.push(other),
        }
    }
    normal
}
