//! Lints a case through the binary and compares the findings with its markers.

use std::path::{Path, PathBuf};
use std::process::Command;

use finalint_rules::Rule;
use serde::Deserialize;

use super::case::{Case, Marker};

#[derive(Deserialize)]
struct Report {
    findings: Vec<Finding>,
    skipped: Vec<serde_json::Value>,
}

#[derive(Deserialize)]
struct Finding {
    rule: String,
    severity: String,
    confidence: String,
    message: String,
    help: String,
    #[serde(flatten)]
    place: Place,
    trace: Vec<Place>,
}

#[derive(Deserialize)]
struct Place {
    path: PathBuf,
    line: usize,
}

impl Place {
    fn is(&self, path: &Path, line: usize) -> bool {
        self.line == line && self.path.ends_with(path)
    }
}

impl Finding {
    fn answers(&self, marker: &Marker) -> bool {
        marker.rule.is_none_or(|rule| rule.name() == self.rule) && self.place.is(&marker.path, marker.line)
    }
}

/// Each miss, false alarm, wrong confidence and missing step.
pub(crate) fn mistakes(case: &Case) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    case.write_for_lint(folder.path());
    let Report { mut findings, skipped } = match check(folder.path()) {
        Ok(report) => report,
        Err(error) => return vec![error],
    };
    let mut mistakes: Vec<_> = skipped.iter().map(|skip| format!("skipped {skip}")).collect();
    for marker in case.markers() {
        let at = format!("{}:{}", marker.path.display(), marker.line);
        match findings.iter().position(|finding| finding.answers(&marker)) {
            Some(index) => {
                let finding = findings.remove(index);
                if finding.confidence != marker.confidence {
                    mistakes.push(format!("{at}: {} should be {}", marker.name(), marker.confidence));
                }
                for (path, line) in &marker.steps {
                    if !finding.trace.iter().any(|step| step.is(path, *line)) {
                        mistakes.push(format!("{at}: the trace of {} misses {}:{line}", marker.name(), path.display()));
                    }
                }
                if finding.help.is_empty() || finding.trace.is_empty() {
                    mistakes.push(format!("{at}: {} lacks its help or its trace", marker.name()));
                }
            }
            None if marker.optional => {}
            None => mistakes.push(format!("{at}: missed {}", marker.name())),
        }
    }
    for Finding { rule, message, place, .. } in findings {
        mistakes.push(format!("{}:{}: false alarm {rule}: {message}", place.path.display(), place.line));
    }
    mistakes
}

/// The help of each finding of this rule.
pub(crate) fn helps(case: &Case, rule: Rule) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    case.write_for_lint(folder.path());
    let findings = check(folder.path()).unwrap().findings.into_iter();
    findings.filter(|finding| finding.rule == rule.name()).map(|finding| finding.help).collect()
}

fn check(folder: &Path) -> Result<Report, String> {
    let output = Command::new(env!("CARGO_BIN_EXE_finalint"))
        .args(["check", "--format", "json", "."])
        .current_dir(folder)
        .output()
        .unwrap();
    let failure = || format!("{}: {}", output.status, String::from_utf8_lossy(&output.stderr).trim());
    let report: Report = serde_json::from_slice(&output.stdout).map_err(|_| failure())?;
    let has_error = report.findings.iter().any(|finding| finding.severity == "error");
    if output.status.code() != Some(i32::from(has_error)) {
        return Err(failure());
    }
    Ok(report)
}
