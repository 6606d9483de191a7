//! The parameters that the server reads, and positions. Only the fields in use are named, so that a message is not
//! refused for another, such as a diagnostic of some other server that comes with a request for code actions. A URI
//! stays the string that the client sent, so that it can be echoed even where it is not strictly valid.

use gen_lsp_types::{CodeActionKind, Position, PositionEncodingKind, Range};
use serde::Deserialize;

use crate::files::{Span, without_lone_cr};

/// The parameters of each `textDocument/…` message, with `T` for what else it has.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct About<T> {
    pub(super) text_document: TextDocument,
    #[serde(flatten)]
    pub(super) rest: T,
}

#[derive(Deserialize)]
pub(super) struct TextDocument {
    pub(super) uri: String,
    pub(super) version: Option<i32>,
    pub(super) text: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Changes {
    pub(super) content_changes: Vec<Change>,
}

#[derive(Deserialize)]
pub(super) struct Change {
    /// None for the whole text.
    pub(super) range: Option<Range>,
    pub(super) text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Actions {
    text_document: TextDocument,
    pub(super) range: Range,
    #[serde(default)]
    context: ActionContext,
}

#[derive(Default, Deserialize)]
struct ActionContext {
    only: Option<Vec<CodeActionKind>>,
}

impl Actions {
    pub(super) fn uri(&self) -> &str {
        &self.text_document.uri
    }

    pub(super) fn wants_quick_fixes(&self) -> bool {
        let only = self.context.only.as_deref().unwrap_or_default();
        only.is_empty() || only.iter().any(|kind| matches!(kind, CodeActionKind::QuickFix | CodeActionKind::Empty))
    }
}

/// The units that columns count.
#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Utf8,
    Utf16,
    Utf32,
}

impl Encoding {
    pub(super) fn of(kind: PositionEncodingKind) -> Option<Encoding> {
        [Encoding::Utf8, Encoding::Utf16, Encoding::Utf32].into_iter().find(|known| known.kind() == kind)
    }

    pub(super) fn kind(self) -> PositionEncodingKind {
        match self {
            Encoding::Utf8 => PositionEncodingKind::UTF8,
            Encoding::Utf16 => PositionEncodingKind::UTF16,
            Encoding::Utf32 => PositionEncodingKind::UTF32,
        }
    }

    fn width(self, character: char) -> usize {
        match self {
            Encoding::Utf8 => character.len_utf8(),
            Encoding::Utf16 => character.len_utf16(),
            Encoding::Utf32 => 1,
        }
    }

    pub(super) fn range(self, span: &Span) -> Range {
        let source = &span.source;
        let position = |offset| {
            let (line, before) = source.editor_line(offset);
            let character: usize = before.chars().map(|character| self.width(character)).sum();
            // No file that is analysed is long enough to overflow these.
            Position { line: line as u32, character: character as u32 }
        };
        Range { start: position(span.range.start), end: position(span.range.end) }
    }

    /// A position past the end of its line, or of the text, means that end.
    pub(super) fn offset(self, text: &str, position: Position) -> usize {
        let text = without_lone_cr(text);
        let lines = text.split_inclusive('\n').take(position.line as usize);
        let mut offset = lines.map(str::len).sum();
        let mut column = 0;
        for character in text[offset..].chars() {
            column += self.width(character);
            if column > position.character as usize || matches!(character, '\r' | '\n') {
                break;
            }
            offset += character.len_utf8();
        }
        offset
    }

    pub(super) fn apply(self, text: &str, change: Change) -> String {
        let Some(range) = change.range else {
            return change.text;
        };
        let start = self.offset(text, range.start);
        let end = self.offset(text, range.end).max(start);
        [&text[..start], &change.text, &text[end..]].concat()
    }
}
