//! Findings as the editor shows them: diagnostics and hovers.

use std::collections::BTreeMap;
use std::sync::Arc;

use gen_lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Hover, Location, MarkupContent, MarkupKind, Position,
    Range,
};

use super::capabilities::Client;
use super::documents::Documents;
use super::snapshot::{FindingId, Snapshot};
use crate::config::Level;
use crate::files::{Source, Span};
use crate::lint::{Finding, Step};

pub(super) struct View<'a> {
    pub(super) client: Client,
    pub(super) documents: &'a Documents,
    pub(super) snapshot: &'a Snapshot,
}

impl View<'_> {
    /// The diagnostics of each document or file that has any, by URI.
    pub(super) fn diagnostics(&self) -> BTreeMap<String, Vec<Diagnostic>> {
        let mut all = BTreeMap::<String, Vec<Diagnostic>>::new();
        let mut add = |span: &Span, diagnostic: &dyn Fn(&str) -> Option<Diagnostic>| {
            for uri in self.documents.uris(span.path()) {
                if let Some(diagnostic) = diagnostic(&uri) {
                    all.entry(uri).or_default().push(diagnostic);
                }
            }
        };
        for finding in &self.snapshot.findings {
            add(&finding.span, &|uri| self.diagnostic(finding, uri));
        }
        for bad in &self.snapshot.bad_files {
            add(&bad.span, &|uri| Some(error(self.range(&bad.span, uri)?, bad.message.clone())));
        }
        all
    }

    /// The finding as it is shown under one of its file's URIs.
    pub(super) fn diagnostic(&self, finding: &Finding, uri: &str) -> Option<Diagnostic> {
        let related = |(number, Step { span, message, .. }): (usize, &Step)| {
            let uri = if span.path() == finding.span.path() { uri.to_owned() } else { self.documents.uri(span.path()) };
            let location = Location { range: self.range(span, &uri)?, uri: uri.into() };
            Some(DiagnosticRelatedInformation { location, message: format!("{number}. {message}") })
        };
        let steps = (1..).zip(&finding.trace).filter_map(related);
        let severity =
            if finding.level == Level::Deny { DiagnosticSeverity::Error } else { DiagnosticSeverity::Warning };
        Some(Diagnostic {
            severity: Some(severity),
            code: Some(finding.code.name().to_owned().into()),
            related_information: self.client.takes_related_information.then(|| steps.collect()),
            ..error(self.range(&finding.span, uri)?, finding.headline())
        })
    }

    pub(super) fn findings_in(&self, uri: &str) -> impl Iterator<Item = (FindingId, &Finding)> {
        let path = self.documents.path(uri);
        let findings = (0..).map(FindingId).zip(&self.snapshot.findings);
        findings.filter(move |(_, finding)| Some(finding.span.path()) == path.as_deref())
    }

    /// The help and the rule's page for the innermost finding at `position`. While a check runs, that is one of the
    /// last check, as are the diagnostics that the user sees.
    pub(super) fn hover(&self, uri: &str, position: Position) -> Option<Hover> {
        let placed = self.findings_in(uri).filter_map(|(_, finding)| Some((finding, self.range(&finding.span, uri)?)));
        let covering = placed.filter(|(_, range)| (range.start..=range.end).contains(&position));
        let (finding, range) = covering.min_by_key(|(finding, _)| finding.span.range.len())?;
        let (kind, mut parts) = match self.client.prefers_markdown {
            true => (MarkupKind::Markdown, finding.advice().iter().map(|it| markdown(it)).collect()),
            false => (MarkupKind::PlainText, finding.advice()),
        };
        parts.push(finding.code.page().to_owned());
        Some(Hover { contents: MarkupContent { kind, value: parts.join("\n\n") }.into(), range: Some(range) })
    }

    /// Where the span is in the text that the client has under this URI.
    fn range(&self, span: &Span, uri: &str) -> Option<Range> {
        let shown = self.documents.source(uri).map_or_else(|| Some(span.clone()), |source| carried_to(source, span))?;
        Some(self.client.encoding.range(&shown))
    }
}

fn error(range: Range, message: String) -> Diagnostic {
    Diagnostic {
        range,
        severity: Some(DiagnosticSeverity::Error),
        code: None,
        code_description: None,
        source: Some("finalint".to_owned()),
        message: message.into(),
        tags: None,
        related_information: None,
        data: None,
    }
}

/// The same code in another text of the span's file. `None` unless it lies before or after all that differs.
fn carried_to(source: &Arc<Source>, span: &Span) -> Option<Span> {
    let (old, new) = (span.source.saved.as_bytes(), source.saved.as_bytes());
    let (start, end) = (span.range.start, span.range.end);
    if Arc::ptr_eq(&span.source.saved, &source.saved) || new.starts_with(&old[..end]) {
        return Some(Span::new(source.clone(), start..end));
    }
    let start = new.strip_suffix(&old[start..])?.len();
    Some(Span::new(source.clone(), start..start + span.range.len()))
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
