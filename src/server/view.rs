//! Findings as the editor shows them: diagnostics.

use std::collections::BTreeMap;
use std::sync::Arc;

use gen_lsp_types::{Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, Range};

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

    /// Where the span is in the text that the client has under this URI.
    pub(super) fn range(&self, span: &Span, uri: &str) -> Option<Range> {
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
