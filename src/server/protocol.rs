//! The few shapes of LSP that the server reads. A URI stays the string that the client sent, so that
//! it can be echoed even where it is not strictly valid.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::files::{Span, without_lone_cr};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Position {
    pub(super) line: usize,
    pub(super) character: usize,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Range {
    pub(super) start: Position,
    pub(super) end: Position,
}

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
    pub(super) version: Option<i64>,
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
pub(super) struct Hover {
    pub(super) position: Position,
}

#[derive(Deserialize)]
pub(super) struct Actions {
    pub(super) range: Range,
    #[serde(default)]
    pub(super) context: ActionContext,
}

#[derive(Default, Deserialize)]
pub(super) struct ActionContext {
    pub(super) only: Option<Vec<String>>,
}

/// What the client can do.
#[derive(Clone, Copy)]
pub(super) struct Client {
    pub(super) encoding: Encoding,
    pub(super) versioned_edits: bool,
    pub(super) creates_files: bool,
}

impl Client {
    pub(super) fn new(capabilities: &Value) -> Client {
        let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
        let offered = list(&capabilities["general"]["positionEncodings"]);
        let known = |name: &Value| Encoding::deserialize(name).ok();
        let edits = &capabilities["workspace"]["workspaceEdit"];
        Client {
            encoding: offered.iter().find_map(known).unwrap_or(Encoding::Utf16),
            versioned_edits: edits["documentChanges"] == true,
            creates_files: list(&edits["resourceOperations"]).contains(&"create".into()),
        }
    }
}

/// The units that columns count.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Encoding {
    #[serde(rename = "utf-8")]
    Utf8,
    #[serde(rename = "utf-16")]
    Utf16,
    #[serde(rename = "utf-32")]
    Utf32,
}

impl Encoding {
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
            let character = before.chars().map(|character| self.width(character)).sum();
            Position { line, character }
        };
        Range { start: position(span.range.start), end: position(span.range.end) }
    }

    /// A position past the end of its line, or of the text, means that end.
    fn offset(self, text: &str, position: Position) -> usize {
        let text = without_lone_cr(text);
        let lines = text.split_inclusive('\n').take(position.line);
        let mut offset = lines.map(str::len).sum();
        let mut column = 0;
        for character in text[offset..].chars() {
            column += self.width(character);
            if column > position.character || matches!(character, '\r' | '\n') {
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
