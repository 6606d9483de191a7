//! Hovers: a finding's help and its rule's page, and what is believed about a C function at its call.

use std::path::PathBuf;

use finalint_analyzer::{CalledFunction, Location, Session};
use gen_lsp_types::{Hover, MarkupContent, MarkupKind, Position};

use super::view::View;
use crate::discover::Unit;
use crate::files::{Files, Span};
use crate::lint::belief;

/// All the calls that a macro writes are at its invocation. Those past this many are not shown.
const CALLS_SHOWN: usize = 5;

/// A hover request.
pub(super) struct Question {
    pub(super) uri: String,
    pub(super) position: Position,
}

/// A byte of a file.
pub(super) struct Point {
    pub(super) path: PathBuf,
    offset: usize,
}

/// A call of a C function, with what the check went by for it.
pub(super) struct Call {
    span: Span,
    symbol: String,
    sentences: Vec<String>,
}

impl Call {
    /// The innermost calls around `point`.
    pub(super) fn all_at(
        point: &Point,
        called: &[CalledFunction],
        unit: &Unit,
        session: &mut Session,
        files: &Files,
    ) -> Vec<Call> {
        let is_around = |call: &&Location| call.range.contains(&point.offset) && call.path == point.path;
        let around = called.iter().flat_map(|function| &function.calls).filter(is_around);
        let Some(place) = around.min_by_key(|call| call.range.len()) else { return Vec::new() };
        let describe = |CalledFunction { symbol, .. }: &CalledFunction| {
            let mut account = session.account(files, symbol);
            // Another call of the function may have gone by other evidence.
            account.beliefs.retain(|(_, calls)| calls.contains(place));
            let (beliefs, remarks) = belief::tell(unit, symbol, account, files);
            let sentences = beliefs.into_iter().flat_map(|belief| belief.lines).chain(remarks).collect();
            Call { span: files.span(place), symbol: symbol.clone(), sentences }
        };
        called.iter().filter(|function| function.calls.contains(place)).take(CALLS_SHOWN).map(describe).collect()
    }

    /// It reads the same as Markdown and as plain text.
    fn text(&self) -> String {
        let items = self.sentences.iter().map(|sentence| format!("\n- {sentence}"));
        format!("What finalint believes of `{}`:\n{}", self.symbol, items.collect::<String>())
    }
}

impl View<'_> {
    /// `None` for a document that is not open.
    pub(super) fn point(&self, Question { uri, position }: &Question) -> Option<Point> {
        let source = self.documents.source(uri)?;
        let text = source.saved.strip_prefix('\u{feff}').unwrap_or(&source.saved);
        let offset = source.saved.len() - text.len() + self.client.encoding.offset(text, *position);
        Some(Point { path: source.path.clone(), offset })
    }

    /// The help of the innermost finding there, then `calls`, then the rule's page. While a check runs, the finding is
    /// one of the last check, as are the diagnostics that the user sees.
    pub(super) fn hover(&self, Question { uri, position }: &Question, calls: &[Call]) -> Option<Hover> {
        let around = |span: &Span| self.range(span, uri).filter(|range| (range.start..=range.end).contains(position));
        let findings = self.findings_in(uri).filter_map(|(_, finding)| Some((finding, around(&finding.span)?)));
        let finding = findings.min_by_key(|(finding, _)| finding.span.range.len());
        let call_range = calls.first().and_then(|call| around(&call.span));
        let range = finding.map(|(_, range)| range).or(call_range)?;

        let kind = if self.client.prefers_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
        let mut parts = finding.map(|(finding, _)| finding.advice()).unwrap_or_default();
        if self.client.prefers_markdown {
            parts = parts.iter().map(|advice| markdown(advice)).collect();
        }
        if call_range.is_some() {
            parts.extend(calls.iter().map(Call::text));
        }
        parts.extend(finding.map(|(finding, _)| finding.code.page()));
        Some(Hover { contents: MarkupContent { kind, value: parts.join("\n\n") }.into(), range: Some(range) })
    }
}

/// The later lines of a piece of advice are code. Where that is indented, it is Rust, and a line that is not indented
/// starts another sentence.
fn markdown(advice: &str) -> String {
    const INDENT: &str = "    ";
    let Some((sentence, code)) = advice.split_once('\n') else { return advice.to_owned() };
    if !code.starts_with(INDENT) {
        return format!("{sentence}\n\n```\n{code}\n```");
    }
    let lines: Vec<_> = advice.lines().collect();
    let block = |lines: &[&str]| {
        let code: Option<Vec<_>> = lines.iter().map(|line| line.strip_prefix(INDENT)).collect();
        code.map_or_else(|| lines.join("\n"), |code| format!("```rust\n{}\n```", code.join("\n")))
    };
    let blocks = lines.chunk_by(|a, b| a.starts_with(INDENT) == b.starts_with(INDENT));
    blocks.map(block).collect::<Vec<_>>().join("\n\n")
}
