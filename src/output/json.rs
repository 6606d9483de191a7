//! The JSON report. Keys may be added, and none is removed or changed within a version.

use serde::Serialize;

use crate::files::Span;
use crate::lint::{self, Report};
use crate::paths;

const VERSION: u32 = 1;

#[derive(Serialize)]
pub(crate) struct Document<'a> {
    version: u32,
    findings: Vec<Finding<'a>>,
    skipped: Vec<Skipped<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<Warning<'a>>,
}

#[derive(Serialize)]
struct Finding<'a> {
    rule: &'static str,
    severity: &'static str,
    confidence: &'static str,
    message: &'a str,
    help: &'a str,
    #[serde(flatten)]
    place: Place,
    item: &'a str,
    trace: Vec<Step<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    assumption: Option<Assumption<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unread: Option<Step<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<Fix<'a>>,
}

#[derive(Serialize)]
pub(super) struct Place {
    path: String,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
}

#[derive(Serialize)]
struct Step<'a> {
    #[serde(flatten)]
    place: Place,
    message: &'a str,
}

#[derive(Serialize)]
struct Assumption<'a> {
    symbol: &'a str,
    confirming: &'a str,
    clearing: &'a str,
}

#[derive(Serialize)]
struct Fix<'a> {
    title: &'a str,
    edits: Vec<Edit<'a>>,
}

#[derive(Serialize)]
struct Edit<'a> {
    #[serde(flatten)]
    place: Place,
    text: &'a str,
}

#[derive(Serialize)]
pub(super) struct Skipped<'a> {
    path: String,
    line: usize,
    reason: &'a str,
}

#[derive(Serialize)]
pub(super) struct Warning<'a> {
    #[serde(flatten)]
    place: Place,
    message: &'a str,
}

impl<'a> Document<'a> {
    pub(crate) fn of(report: &Report) -> Document<'_> {
        Document {
            version: VERSION,
            findings: report.findings.iter().map(Finding::of).collect(),
            skipped: report.skipped.iter().map(Skipped::of).collect(),
            warnings: Vec::new(),
        }
    }

    pub(super) fn with_warnings(self, warnings: &'a [lint::Warning]) -> Document<'a> {
        Document { warnings: warnings.iter().map(Warning::of).collect(), ..self }
    }
}

impl Skipped<'_> {
    pub(super) fn of(skipped: &lint::Skipped) -> Skipped<'_> {
        Skipped { path: paths::shown(&skipped.path), line: skipped.line.unwrap_or(1), reason: &skipped.reason }
    }
}

impl Warning<'_> {
    pub(super) fn of(warning: &lint::Warning) -> Warning<'_> {
        Warning { place: Place::of(&warning.span), message: &warning.message }
    }
}

impl Finding<'_> {
    fn of(finding: &lint::Finding) -> Finding<'_> {
        let trace = finding.trace.iter().map(|step| Step { place: Place::of(&step.span), message: &step.message });
        let edits = finding.edits().map(|(span, text)| Edit { place: Place::of(&span), text });
        Finding {
            rule: finding.code.name(),
            severity: finding.severity(),
            confidence: finding.confidence_name(),
            message: &finding.message,
            help: &finding.help,
            place: Place::of(&finding.span),
            item: &finding.item,
            trace: trace.collect(),
            assumption: finding.assumption.as_ref().map(|assumption| Assumption {
                symbol: &assumption.symbol,
                confirming: &assumption.confirming,
                clearing: &assumption.clearing,
            }),
            unread: finding.unread.as_ref().map(|step| Step { place: Place::of(&step.span), message: &step.message }),
            fix: finding.fix.as_ref().map(|fix| Fix { title: &fix.title, edits: edits.collect() }),
        }
    }
}

impl Place {
    pub(super) fn of(span: &Span) -> Place {
        let (start, end) = (span.start(), span.end());
        Place {
            path: paths::shown(span.path()),
            line: start.line,
            column: start.column,
            end_line: end.line,
            end_column: end.column,
        }
    }
}
