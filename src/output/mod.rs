//! What is printed. Each format is a small function of the report.

pub(crate) mod coverage;
pub(crate) mod escape;
mod github;
mod gitlab;
pub(crate) mod infer;
pub(crate) mod json;
pub(crate) mod page;
mod sarif;
mod sink;
mod terminal;
pub(crate) mod text;

use std::path::Path;

use crate::lint::fix::Change;
use crate::lint::{Finding, Outcome};
use crate::paths;
pub(crate) use sink::{Sink, print};
pub(crate) use terminal::{Terminal, alert, detail, error, note, wants_colour, wants_progress};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    /// Each finding with its code, trace and help
    Text,
    /// One line for each finding
    Concise,
    /// One JSON document
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// A Code Quality report for GitLab
    Gitlab,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

impl Format {
    pub(crate) fn render(self, outcome: &Outcome, sink: Sink<'_>) -> anyhow::Result<String> {
        let report = &outcome.report;
        Ok(match self {
            Format::Text => text::render(&report.findings, sink.is_coloured())?,
            Format::Concise => report.findings.iter().map(concise).collect(),
            Format::Json => escape::json(&json::Document::of(report).with_warnings(&outcome.warnings))?,
            Format::Github => github::render(report, repository()),
            Format::Gitlab => escape::json(&gitlab::issues(report, repository()))?,
            Format::Sarif => escape::json(&sarif::log(outcome, repository()))?,
        })
    }
}

fn concise(finding: &Finding) -> String {
    let (place, severity) = (finding.span.shown(), finding.severity());
    let line = format!("{place}: {severity}[{}]: {}", finding.code, finding.headline());
    escape::commands(&escape::line(&line)) + "\n"
}

/// The folder that a code host counts paths from.
fn repository() -> &'static Path {
    let mut folders = paths::CURRENT.ancestors();
    folders.find(|folder| paths::is_repository(folder)).unwrap_or(&paths::CURRENT)
}

/// A unified diff. It is exact, so that it can be applied, unless a terminal is to show it.
pub(crate) fn diff(path: &Path, change: &Change, sink: Sink<'_>) -> String {
    let name = escape::line(&paths::shown(path));
    // `patch` needs the tab to find the end of a name with spaces.
    let end = if name.contains(' ') { "\t" } else { "" };
    // Only LF ends a line of a patch. `similar` by itself would end one at a lone CR too.
    let [before, after] = [&change.before, &change.after].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let lines = similar::TextDiff::from_slices(&before, &after);
    let mut diff = format!("--- a/{name}{end}\n+++ b/{name}{end}\n");
    for hunk in lines.unified_diff().iter_hunks() {
        diff += &format!("{}\n", hunk.header());
        for line in hunk.iter_changes() {
            diff += &format!("{}{}", line.tag(), line.value());
            if !diff.ends_with('\n') {
                diff += "\n\\ No newline at end of file\n";
            }
        }
    }
    if sink.is_terminal() { escape::in_place(&diff) } else { diff }
}

/// "1 file", "2 files".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
