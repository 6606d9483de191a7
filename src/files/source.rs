//! One file's text, and places in it.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use finalint_analyzer::Suppression;

use crate::paths::{self, Language};

/// A file as it was analysed.
pub(crate) struct Source {
    pub(crate) path: PathBuf,
    /// The text that is analysed and shown: `saved`, with LF for each lone CR that ends a line. Both
    /// have the same offsets.
    pub(crate) text: Arc<str>,
    /// The text as the user has it, to which edits are applied.
    pub(crate) saved: Arc<str>,
    line_starts: OnceLock<Vec<usize>>,
    editor_line_starts: OnceLock<Vec<usize>>,
    suppressions: OnceLock<Vec<Suppression>>,
}

/// A place for people: both numbers count from 1, and the column counts characters.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    pub(crate) line: usize,
    pub(crate) column: usize,
}

impl Source {
    pub(crate) fn new(path: &Path, saved: Arc<str>) -> Arc<Source> {
        let text = if lone_cr_ends_lines(path, &saved) { without_lone_cr(&saved).into() } else { saved.clone() };
        let (line_starts, editor_line_starts, suppressions) = Default::default();
        Arc::new(Source { path: path.to_owned(), text, saved, line_starts, editor_line_starts, suppressions })
    }

    /// The end of the first line as it was saved, which new lines should have too.
    pub(crate) fn line_end(&self) -> &'static str {
        match self.text.find('\n') {
            Some(at) if self.saved[at..].starts_with('\r') => "\r",
            Some(at) if self.saved[..at].ends_with('\r') => "\r\n",
            _ => "\n",
        }
    }

    /// Where the first line starts: after the byte-order mark, which no editor shows.
    fn start(&self) -> usize {
        let body = self.text.strip_prefix('\u{feff}').unwrap_or(&self.text);
        self.text.len() - body.len()
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| self.starts_of_lines(&self.text))
    }

    fn starts_of_lines(&self, text: &str) -> Vec<usize> {
        let later = text.match_indices('\n').map(|(end, _)| end + 1);
        [self.start()].into_iter().chain(later).collect()
    }

    /// The line that holds `offset`, counted from 0, and its text before that. An editor ends a line
    /// at every lone CR, even at a stray one that rustc takes for a space.
    pub(crate) fn editor_line(&self, offset: usize) -> (usize, &str) {
        let starts = self.editor_line_starts.get_or_init(|| self.starts_of_lines(&without_lone_cr(&self.text)));
        let line = starts.partition_point(|&start| start <= offset).saturating_sub(1);
        (line, self.text.get(starts[line]..offset).unwrap_or_default())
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

    /// The first line like `// note␍free(p);`, counted from 1. An editor shows code there, while rustc
    /// sees one comment.
    pub(crate) fn line_hidden_by_cr(&self) -> Option<usize> {
        if !has_cr(&self.text) {
            return None;
        }
        let hides = |line: &str| line.split_once("//").is_some_and(|(_, comment)| comment.trim_end().contains('\r'));
        self.text.lines().position(hides).map(|row| row + 1)
    }

    pub(crate) fn suppressions(&self) -> &[Suppression] {
        self.suppressions.get_or_init(|| match Language::of(&self.path) {
            Some(Language::C) => Vec::new(),
            _ => finalint_analyzer::suppressions(&self.text),
        })
    }
}

/// In C a lone CR always ends a line. For rustc it never does, so in a file that was saved with lone CRs
/// the first `//` would hide all the rest; we read the lines that the author sees. An LF at the very
/// end, which many tools add, does not change that. In any other file we do as rustc does.
fn lone_cr_ends_lines(path: &Path, text: &str) -> bool {
    has_cr(text) && (Language::of(path) == Some(Language::C) || !text.trim_end().contains('\n'))
}

fn has_cr(text: &str) -> bool {
    memchr::memchr(b'\r', text.as_bytes()).is_some()
}

/// `text` with LF for each CR that no LF follows. No offset changes.
pub(crate) fn without_lone_cr(text: &str) -> String {
    text.split("\r\n").map(|part| part.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n")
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

    /// Its text without what rustfmt may add or remove.
    pub(crate) fn bare_text(&self) -> String {
        let text: String = self.text().split_whitespace().collect();
        text.replace(",)", ")").replace(",}", "}").replace(",]", "]")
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
