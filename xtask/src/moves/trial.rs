//! Lints a program, and holds the answer against the judge's record.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use finalint_rules::Rule;

use super::judge::Record;
use super::program::{PLANTED_MARK, Program, Source, Use};
use crate::corpus::linter::{Confidence, Finding, Linter, Report};

const LIB: &str = "src/lib.rs";

/// A program that has been run.
#[derive(Clone)]
pub(super) struct Case {
    /// As in `seed-12`.
    pub(super) name: String,
    pub(super) program: Program,
    pub(super) record: Record,
    /// The uses after a drop to try, one at a time.
    pub(super) plants: Vec<Use>,
}

/// A way in which the lint is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mistake {
    /// The clean program has a finding.
    FalseAlarm,
    /// The clean program is not analysed in full, or the lint crashes on it.
    Skip,
    /// The planted use has no finding.
    Miss,
}

impl Mistake {
    pub(super) fn name(self) -> &'static str {
        match self {
            Mistake::FalseAlarm => "false-alarm",
            Mistake::Skip => "skip",
            Mistake::Miss => "miss",
        }
    }
}

#[derive(Clone)]
pub(super) struct Failure {
    pub(super) mistake: Mistake,
    pub(super) source: Source,
    /// What the lint said, a line for each finding or skip.
    pub(super) answer: Vec<String>,
}

/// A case, with what the lint made of it.
pub(super) struct Trial {
    pub(super) case: Case,
    pub(super) failures: Vec<Failure>,
    /// The confidence of the finding, for each planted use that has one.
    pub(super) found: Vec<Confidence>,
}

impl Case {
    /// With every use after a drop to be planted.
    pub(super) fn new(name: String, program: Program, record: Record) -> Result<Case> {
        let may_leak = program.forms.iter().any(|form| form.leaks);
        ensure!(
            !record.freed_twice && !record.used_freed && (may_leak || !record.leaked),
            "{name} is faulty by accident, which is a bug in one of the forms {:?}",
            program.form_names()
        );
        Ok(Case { name, program, plants: record.first_freed.iter().copied().collect(), record })
    }

    pub(super) fn source(&self, planted: Option<Use>) -> Source {
        self.program.with_uses(&self.record.last_alive, planted)
    }

    pub(super) fn lint(self, linter: &Linter) -> Result<Trial> {
        let mut failures = Vec::from_iter(self.lint_clean(linter)?);
        let mut found = Vec::new();
        for &planted in &self.plants {
            match self.lint_planted(planted, linter)? {
                Ok(confidence) => found.push(confidence),
                Err(failure) => failures.push(failure),
            }
        }
        Ok(Trial { case: self, failures, found })
    }

    /// The first failure of that sort, with no more linting than it takes to find it.
    pub(super) fn failure(&self, mistake: Mistake, linter: &Linter) -> Result<Option<Failure>> {
        if mistake != Mistake::Miss {
            return Ok(self.lint_clean(linter)?.filter(|failure| failure.mistake == mistake));
        }
        for &planted in &self.plants {
            if let Err(failure) = self.lint_planted(planted, linter)? {
                return Ok(Some(failure));
            }
        }
        Ok(None)
    }

    fn lint_clean(&self, linter: &Linter) -> Result<Option<Failure>> {
        let source = self.source(None);
        let report = check(&source, linter)?;
        // Forgetting an owner or assigning to a `ManuallyDrop` does leak, and the lint may say so.
        let leaks = [Rule::OverwrittenByAssignment, Rule::NeverFinalised].map(Rule::name);
        let is_true = |finding: &Finding| self.record.leaked && leaks.contains(&finding.rule.as_str());
        let mistake = match &report {
            Ok(report) if !report.findings.iter().all(is_true) => Mistake::FalseAlarm,
            Ok(report) if report.skipped.is_empty() => return Ok(None),
            _ => Mistake::Skip,
        };
        Ok(Some(Failure { mistake, source, answer: answer(&report) }))
    }

    fn lint_planted(&self, planted: Use, linter: &Linter) -> Result<Result<Confidence, Failure>> {
        let source = self.source(Some(planted));
        let line =
            1 + source.code.lines().position(|line| line.contains(PLANTED_MARK)).context("nothing is planted")?;
        let report = check(&source, linter)?;
        // A use in a callee or a `Drop` is reported where that is called, and is the trace's last step.
        let is_there = |finding: &&Finding| {
            finding.rule == Rule::UseAfterFinalise.name()
                && (finding.place.line == line || finding.trace.last().is_some_and(|step| step.line == line))
        };
        let findings = report.iter().flat_map(|report| &report.findings);
        let confidence = findings.filter(is_there).map(|finding| finding.confidence).max();
        Ok(confidence.ok_or_else(|| Failure { mistake: Mistake::Miss, source, answer: answer(&report) }))
    }
}

/// The inner error is the lint's own: it crashed, printed no report, or disagrees with `--exhaustive`.
fn check(source: &Source, linter: &Linter) -> Result<Result<Report>> {
    let folder = tempfile::tempdir()?;
    write_package(folder.path(), source, "")?;
    Ok(linter.check_both_ways(folder.path()))
}

fn answer(report: &Result<Report>) -> Vec<String> {
    match report {
        Ok(report) => {
            let skips = report.skipped.iter().map(|skip| format!("{}: skipped: {}", skip.place, skip.reason));
            report.findings.iter().map(Finding::to_string).chain(skips).collect()
        }
        Err(error) => format!("{error:#}").lines().map(str::to_owned).collect(),
    }
}

/// `notes` go last, so that they move no line.
pub(super) fn write_package(folder: &Path, source: &Source, notes: &str) -> Result<()> {
    let year = source.edition.year();
    let manifest = format!("[package]\nname = \"moves\"\nversion = \"0.0.0\"\nedition = \"{year}\"\n\n[workspace]\n");
    fs::create_dir_all(folder.join("src"))?;
    fs::write(folder.join("Cargo.toml"), manifest)?;
    fs::write(folder.join(LIB), source.standalone() + notes)?;
    Ok(())
}
