//! GitLab's Code Quality report.

use std::collections::HashMap;
use std::path::Path;

use serde::Serialize;
use sha1_smol::Sha1;

use crate::config::Level;
use crate::lint::{Finding, Report, Skipped};
use crate::paths;

#[derive(Serialize)]
pub(super) struct Issue {
    description: String,
    check_name: &'static str,
    fingerprint: String,
    severity: Severity,
    location: Location,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Severity {
    Info,
    Minor,
    Major,
}

#[derive(Serialize)]
struct Location {
    path: String,
    lines: Lines,
}

#[derive(Serialize)]
struct Lines {
    begin: usize,
    end: usize,
}

pub(super) fn issues(report: &Report, root: &Path) -> Vec<Issue> {
    let mut seen = Fingerprints::default();
    let mut issues: Vec<_> = report.findings.iter().map(|it| finding(it, root, &mut seen)).collect();
    issues.extend(report.skipped.iter().map(|it| skipped(it, root, &mut seen)));
    issues
}

fn finding(finding: &Finding, root: &Path, seen: &mut Fingerprints) -> Issue {
    let (span, check_name) = (&finding.span, finding.code.name());
    let path = paths::shown_from(root, span.path());
    Issue {
        description: finding.headline(),
        check_name,
        fingerprint: seen.next(&[&path, check_name, &finding.item, &span.bare_text()]),
        severity: if finding.level == Level::Deny { Severity::Major } else { Severity::Minor },
        location: Location { path, lines: Lines { begin: span.start().line, end: span.end().line } },
    }
}

fn skipped(skipped: &Skipped, root: &Path, seen: &mut Fingerprints) -> Issue {
    let (path, line) = (paths::shown_from(root, &skipped.path), skipped.line.unwrap_or(1));
    Issue {
        description: format!("skipped: {}", skipped.reason),
        check_name: "skipped",
        fingerprint: seen.next(&[&path, &skipped.reason]),
        severity: Severity::Info,
        location: Location { path, lines: Lines { begin: line, end: line } },
    }
}

/// GitLab tells new issues from old by fingerprint, so one has no line number in it. It also shows only one issue of
/// each fingerprint, so those that are alike are numbered.
#[derive(Default)]
struct Fingerprints(HashMap<String, usize>);

impl Fingerprints {
    fn next(&mut self, parts: &[&str]) -> String {
        let identity = parts.join("\0");
        let number = self.0.entry(identity.clone()).and_modify(|number| *number += 1).or_default();
        Sha1::from(format!("{identity}\0{number}")).digest().to_string()
    }
}
