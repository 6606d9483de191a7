//! Annotations for GitHub Actions: one workflow command on one line for each.

use std::path::Path;

use super::count;
use super::escape::{workflow_data, workflow_property};
use crate::config::Level;
use crate::lint::{Finding, Report, Skipped};
use crate::paths;

/// GitHub shows this many annotations of each level for a step, and drops the rest without a word.
const SHOWN: usize = 10;

pub(super) fn render(report: &Report, root: &Path) -> String {
    let findings = report.findings.iter().map(|it| finding(it, root));
    let skipped = report.skipped.iter().map(|it| skipped(it, root));
    // It goes ahead of the skips, or it could be among the notices that are dropped.
    findings.chain(overflow(report)).chain(skipped).collect()
}

/// A notice that the annotations are not all there is.
fn overflow(report: &Report) -> Option<String> {
    let errors = report.findings.iter().filter(|finding| finding.level == Level::Deny).count();
    let (warnings, skips) = (report.findings.len() - errors, report.skipped.len());
    if errors.max(warnings).max(skips) <= SHOWN {
        return None;
    }
    let (errors, warnings, skips) = (count(errors, "error"), count(warnings, "warning"), count(skips, "skip"));
    Some(format!(
        "::notice title=finalint (more in the log)::GitHub shows only {SHOWN} annotations of each level; \
         the step's log has all {errors}, {warnings} and {skips}\n"
    ))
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
