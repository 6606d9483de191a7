//! Findings and skips as they are shown: with their text at hand, and their level decided.

use std::fmt;
use std::path::{Path, PathBuf};

use finalint_analyzer::{self as analyzer, Assumption, Confidence, Fix};

use crate::config::{Code, Level};
use crate::files::{Files, Span};
use crate::paths;

#[derive(Clone)]
pub(crate) struct Finding {
    pub(crate) code: Code,
    pub(crate) level: Level,
    pub(crate) confidence: Confidence,
    pub(crate) span: Span,
    pub(crate) message: String,
    pub(crate) help: String,
    pub(crate) trace: Vec<Step>,
    /// The function or type around the span.
    pub(crate) item: String,
    pub(crate) assumption: Option<Assumption>,
    /// What is assumed about code that was not read.
    pub(crate) unread: Option<Step>,
    pub(crate) fix: Option<Fix>,
    /// Where earlier releases reported it.
    pub(crate) aliases: Vec<Name>,
}

/// What a baseline or a suppression knows a finding by.
#[derive(Clone)]
pub(crate) struct Name {
    pub(crate) code: Code,
    pub(crate) span: Span,
    pub(crate) item: String,
}

#[derive(Clone)]
pub(crate) struct Step {
    pub(crate) kind: analyzer::StepKind,
    pub(crate) span: Span,
    pub(crate) message: String,
}

impl Finding {
    pub(crate) fn new(code: Code, span: Span, message: String, help: String) -> Finding {
        Finding {
            code,
            level: Level::Deny,
            confidence: Confidence::Certain,
            span,
            message,
            help,
            trace: Vec::new(),
            item: String::new(),
            assumption: None,
            unread: None,
            fix: None,
            aliases: Vec::new(),
        }
    }

    pub(super) fn resolve(finding: analyzer::Finding, files: &Files) -> Finding {
        let span = files.span(&finding.location);
        let fix = finding.fix.map(|fix| with_line_ends_of(&span, fix));
        let step =
            |step: analyzer::Step| Step { kind: step.kind, span: files.span(&step.location), message: step.message };
        let alias = |alias: analyzer::Alias| Name {
            code: Code::Fault(alias.rule),
            span: files.span(&alias.location),
            item: alias.item,
        };
        Finding {
            code: Code::Fault(finding.rule),
            level: Level::Deny,
            confidence: finding.confidence,
            span,
            message: finding.message,
            help: finding.help,
            trace: finding.trace.into_iter().map(step).collect(),
            item: finding.item,
            assumption: finding.assumption,
            unread: finding.unread.map(step),
            fix,
            aliases: finding.aliases.into_iter().map(alias).collect(),
        }
    }

    pub(crate) fn set_fix(&mut self, fix: Option<Fix>) {
        self.fix = fix.map(|fix| with_line_ends_of(&self.span, fix));
    }

    pub(super) fn name(&self) -> Name {
        Name { code: self.code, span: self.span.clone(), item: self.item.clone() }
    }

    /// The primary location, and then the trace's.
    pub(crate) fn spans(&self) -> impl Iterator<Item = &Span> {
        let steps = self.trace.iter().map(|step| &step.span);
        [&self.span].into_iter().chain(steps)
    }

    /// What the fix replaces, and with what.
    pub(crate) fn edits(&self) -> impl Iterator<Item = (Span, &str)> {
        let edits = self.fix.iter().flat_map(|fix| &fix.edits);
        edits.map(|edit| (Span::new(self.span.source.clone(), edit.range.clone()), &*edit.text))
    }

    /// The help, and for a `possible` finding what it assumes and the contracts that would settle that.
    pub(crate) fn advice(&self) -> Vec<String> {
        let mut advice = Vec::new();
        if !self.help.is_empty() {
            advice.push(format!("help: {}", self.help));
        }
        if let Some(Step { span, message, .. }) = &self.unread {
            advice.push(format!("note: {}: {message}", span.shown()));
        }
        if let Some(assumption) = self.assumed_contract() {
            let symbol = &assumption.symbol;
            let outcome = if self.unread.is_some() { "says so" } else { "makes the finding certain" };
            advice.push(format!(
                "note: what `{symbol}` does is assumed; if that is right, this in finalint.toml {outcome}:\n{}",
                assumption.confirming.trim_end()
            ));
            let clearing = assumption.clearing.trim_end();
            advice.push(format!("note: if it is wrong, this clears the finding:\n{clearing}"));
        }
        advice
    }

    pub(crate) fn confidence_name(&self) -> &'static str {
        match self.confidence {
            Confidence::Possible => "possible",
            _ => "certain",
        }
    }

    /// The word that compilers, GitHub and SARIF all use for the level.
    pub(crate) fn severity(&self) -> &'static str {
        match self.level {
            Level::Deny => "error",
            Level::Warn | Level::Allow => "warning",
        }
    }

    /// The assumption, if it is about a C function, so that a contract can settle it.
    pub(crate) fn assumed_contract(&self) -> Option<&Assumption> {
        self.assumption.as_ref().filter(|assumption| !assumption.symbol.is_empty())
    }

    /// The message, marked if it rests on an assumption.
    pub(crate) fn headline(&self) -> String {
        match self.confidence {
            Confidence::Possible => format!("{} (possible)", self.message),
            _ => self.message.clone(),
        }
    }

    fn identity(&self) -> (&Path, usize, usize, Code, &str) {
        let range = &self.span.range;
        (self.span.path(), range.start, range.end, self.code, &self.message)
    }

    /// Sorts by place, and keeps one of a finding that several packages led to.
    pub(crate) fn put_in_order(findings: &mut Vec<Finding>) {
        findings.sort_by(|a, b| a.identity().cmp(&b.identity()));
        findings.dedup_by(|a, b| a.identity() == b.identity());
    }
}

/// The analyzer saw LF where the file has lone CRs.
fn with_line_ends_of(span: &Span, mut fix: Fix) -> Fix {
    if span.source.line_end() == "\r" {
        for edit in &mut fix.edits {
            edit.text = edit.text.replace('\n', "\r");
        }
    }
    fix
}

/// Something that was not analysed in full.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Skipped {
    pub(crate) path: PathBuf,
    /// None for a whole file.
    pub(crate) line: Option<usize>,
    pub(crate) reason: String,
}

impl Skipped {
    pub(crate) fn file(path: &Path, reason: String) -> Skipped {
        Skipped { path: path.to_owned(), line: None, reason }
    }

    pub(super) fn resolve(skip: analyzer::Skip, files: &Files) -> Skipped {
        let whole = skip.location.range == (0..0);
        Skipped {
            line: (!whole).then(|| files.span(&skip.location).start().line),
            path: skip.location.path,
            reason: skip.reason,
        }
    }
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = paths::shown(&self.path);
        match self.line {
            Some(line) => write!(f, "{path}:{line}: {}", self.reason),
            None => write!(f, "{path}: {}", self.reason),
        }
    }
}
