//! One file's text, and places in it.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use finalint_analyzer::Suppression;

use crate::paths::{self, Language};

/// A file as it was analysed.
pub(crate) struct Source {
    pub(crate) path: PathBuf,
    pub(crate) text: Arc<str>,
    line_starts: OnceLock<Vec<usize>>,
    suppressions: OnceLock<Vec<Suppression>>,
}

/// A place for people: both numbers count from 1, and the column counts characters.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    pub(crate) line: usize,
    pub(crate) column: usize,
}

impl Source {
    pub(crate) fn new(path: &Path, text: Arc<str>) -> Arc<Source> {
        Arc::new(Source { path: path.to_owned(), text, line_starts: OnceLock::new(), suppressions: OnceLock::new() })
    }

    /// Where the first line starts: after the byte-order mark, which no editor shows.
    fn start(&self) -> usize {
        let body = self.text.strip_prefix('\u{feff}').unwrap_or(&self.text);
        self.text.len() - body.len()
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let later = self.text.match_indices('\n').map(|(end, _)| end + 1);
            [self.start()].into_iter().chain(later).collect()
        })
    }

    /// The line that holds `offset`, counted from 0.
    pub(crate) fn row(&self, offset: usize) -> usize {
        let after = self.line_starts().partition_point(|&start| start <= offset);
        after.saturating_sub(1)
    }

    /// The bytes of a line, with its end. Past the last line they are the empty end of the text.
    pub(crate) fn row_range(&self, row: usize) -> Range<usize> {
        let start = |row| self.line_starts().get(row).copied();
        start(row).unwrap_or(self.text.len())..start(row + 1).unwrap_or(self.text.len())
    }

    pub(crate) fn position(&self, offset: usize) -> Position {
        let row = self.row(offset);
        let before = self.text.get(self.row_range(row).start..offset);
        Position { line: row + 1, column: before.unwrap_or_default().chars().count() + 1 }
    }

    pub(crate) fn suppressions(&self) -> &[Suppression] {
        self.suppressions.get_or_init(|| match Language::of(&self.path) {
            Some(Language::C) => Vec::new(),
            _ => finalint_analyzer::suppressions(&self.text),
        })
    }
}

/// A stretch of a file, which can always be sliced.
#[derive(Clone)]
pub(crate) struct Span {
    pub(crate) source: Arc<Source>,
    pub(crate) range: Range<usize>,
}

impl Span {
    pub(crate) fn new(source: Arc<Source>, range: Range<usize>) -> Span {
        let clamp = |offset: usize| source.text.floor_char_boundary(offset.max(source.start()));
        let range = clamp(range.start)..clamp(range.end.max(range.start));
        Span { source, range }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.source.path
    }

    pub(crate) fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }

    pub(crate) fn start(&self) -> Position {
        self.source.position(self.range.start)
    }

    pub(crate) fn end(&self) -> Position {
        self.source.position(self.range.end)
    }

    /// `path:line:column`.
    pub(crate) fn shown(&self) -> String {
        let Position { line, column } = self.start();
        format!("{}:{line}:{column}", paths::shown(self.path()))
    }
}
