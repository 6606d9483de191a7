//! Findings as the editor shows them: diagnostics and hovers.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::documents::Documents;
use super::protocol::{Client, Position};
use super::workspace::Workspace;
use crate::config::Level;
use crate::lint::Finding;

const ERROR: u8 = 1;
const WARNING: u8 = 2;

pub(super) struct View<'a> {
    pub(super) client: Client,
    pub(super) documents: &'a Documents,
    pub(super) workspace: &'a Workspace,
}

impl View<'_> {
    /// The diagnostics of each file that has any, by URI.
    pub(super) fn diagnostics(&self) -> BTreeMap<String, Vec<Value>> {
        let mut all = BTreeMap::<String, Vec<Value>>::new();
        for finding in &self.workspace.report.findings {
            let uri = self.documents.uri(finding.span.path());
            all.entry(uri).or_default().push(self.diagnostic(finding));
        }
        for bad in &self.workspace.bad_files {
            let uri = self.documents.uri(bad.span.path());
            all.entry(uri).or_default().push(json!({
                "range": self.client.encoding.range(&bad.span),
                "severity": ERROR,
                "source": "finalint",
                "message": bad.message,
            }));
        }
        all
    }

    pub(super) fn diagnostic(&self, finding: &Finding) -> Value {
        let encoding = self.client.encoding;
        let steps = finding.trace.iter().enumerate().map(|(index, step)| {
            let uri = self.documents.uri(step.span.path());
            json!({
                "location": {"uri": uri, "range": encoding.range(&step.span)},
                "message": format!("{}. {}", index + 1, step.message),
            })
        });
        json!({
            "range": encoding.range(&finding.span),
            "severity": if finding.level == Level::Deny { ERROR } else { WARNING },
            "source": "finalint",
            "code": finding.code.name(),
            "message": finding.headline(),
            "relatedInformation": steps.collect::<Vec<_>>(),
        })
    }

    pub(super) fn findings_in(&self, uri: &str) -> impl Iterator<Item = &Finding> {
        let path = self.documents.path(uri);
        let findings = self.workspace.report.findings.iter();
        findings.filter(move |finding| Some(finding.span.path()) == path.as_deref())
    }

    /// The help and the rule's page for the innermost finding at `position`.
    pub(super) fn hover(&self, uri: &str, position: Position) -> Value {
        let range = |finding: &Finding| self.client.encoding.range(&finding.span);
        let covers = |finding: &&Finding| (range(finding).start..=range(finding).end).contains(&position);
        let covering = self.findings_in(uri).filter(covers);
        let Some(finding) = covering.min_by_key(|finding| finding.span.range.len()) else {
            return Value::Null;
        };
        let mut parts: Vec<_> = finding.advice().iter().map(|it| markdown(it)).collect();
        parts.push(finding.code.page().to_owned());
        json!({
            "contents": {"kind": "markdown", "value": parts.join("\n\n")},
            "range": range(finding),
        })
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
