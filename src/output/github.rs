//! Annotations for GitHub Actions: one workflow command on one line for each.

use std::path::Path;

use super::escape::{workflow_data, workflow_property};
use crate::lint::{Finding, Report, Skipped};
use crate::paths;

pub(super) fn render(report: &Report, root: &Path) -> String {
    let findings = report.findings.iter().map(|it| finding(it, root));
    let skipped = report.skipped.iter().map(|it| skipped(it, root));
    findings.chain(skipped).collect()
}

fn finding(finding: &Finding, root: &Path) -> String {
    let (start, end) = (finding.span.start(), finding.span.end());
    let file = workflow_property(&paths::shown_from(root, finding.span.path()));
    let mut place = format!("file={file},line={},endLine={}", start.line, end.line);
    // GitHub takes columns only for an annotation on one line.
    if start.line == end.line {
        place += &format!(",col={},endColumn={}", start.column, end.column);
    }
    // The log shows the message without the properties, so the message repeats the place.
    let mut lines = vec![format!("{}: {}", finding.span.shown(), finding.headline())];
    for (index, step) in finding.trace.iter().enumerate() {
        lines.push(format!("{}. {}: {}", index + 1, step.span.shown(), step.message));
    }
    lines.extend(finding.advice());
    let (severity, code) = (finding.severity(), finding.code);
    let message = workflow_data(&lines.join("\n"));
    format!("::{severity} {place},title=finalint ({code})::{message}\n")
}

fn skipped(skipped: &Skipped, root: &Path) -> String {
    let file = workflow_property(&paths::shown_from(root, &skipped.path));
    let (line, message) = (skipped.line.unwrap_or(1), workflow_data(&skipped.to_string()));
    format!("::notice file={file},line={line},title=finalint (skipped)::{message}\n")
}
