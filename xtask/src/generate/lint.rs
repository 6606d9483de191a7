//! Lints a generated program, and holds the answer against the judge's.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock};
use std::{fmt, fs};

use anyhow::{Context, Result};
use finalint_analyzer::{
    Confidence, Crate, Dependency, Edition, Package, Report, Session, Settings, Sources, Unreadable,
};
use finalint_rules::Rule;
use finalint_rules::contract::Contracts;

use super::judge::{Fault, Verdict};
use super::library;
use crate::corpus::linter as json;

const RUST_FILE: &str = "/generated/main.rs";
const C_FILE: &str = "/generated/bodies.c";

static CONTRACTS: LazyLock<Contracts> = LazyLock::new(|| {
    #[derive(serde::Deserialize)]
    struct Config {
        contracts: Contracts,
    }
    let config: Config = toml::from_str(library::CONTRACTS).expect("the contracts are valid");
    config.contracts
});

struct Files<'a>(&'a str);

impl Sources for Files<'_> {
    fn read(&self, path: &Path) -> Result<Arc<str>, Unreadable> {
        match path.to_str() {
            Some(RUST_FILE) => Ok(self.0.into()),
            Some(C_FILE) => Ok(library::BODIES.into()),
            _ => Err(Unreadable::Missing),
        }
    }
}

/// What the lint says of a program's memory.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Answer {
    /// Each finding's rule and confidence, sorted.
    pub(super) findings: Vec<(Rule, Confidence)>,
    /// Why it did not analyse some part.
    pub(super) skipped: Vec<String>,
    /// Whether `--exhaustive` changes anything in any finding.
    pub(super) differs_from_exhaustive: bool,
}

fn built_in_report(program: &str, is_exhaustive: bool) -> Report {
    let mut root = Crate::new(RUST_FILE.into(), Edition::E2024);
    root.dependencies = ["cvol", "libc"].map(|name| (name.into(), Dependency::Unread(name.into()))).into();
    let mut package = Package::default();
    package.crates.push(root);
    package.rust_files.push(RUST_FILE.into());
    package.c_files.push(C_FILE.into());
    let mut settings = Settings::default();
    settings.contracts = CONTRACTS.clone();
    settings.exhaustive = is_exhaustive;
    Session::new(package, settings).check(&Files(program))
}

/// How much a program is linted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rigour {
    Once,
    /// Also after each rewrite, and all of that again with `--exhaustive`: eighteen times in all.
    Thorough,
}

pub(super) enum Linter {
    /// The analyzer that this command was built with.
    BuiltIn,
    /// A `finalint` binary.
    Binary(PathBuf),
}

impl Linter {
    /// A binary that fails is said to have skipped the program, which so counts as missed if it is faulty.
    pub(super) fn lint(&self, program: &str, rigour: Rigour) -> Answer {
        let mut answer = match self {
            Linter::BuiltIn => ask_built_in(program, rigour),
            Linter::Binary(binary) => ask_binary(binary, program, rigour)
                .unwrap_or_else(|error| Answer { skipped: vec![format!("{error:#}")], ..Answer::default() }),
        };
        answer.findings.retain(|&(rule, _)| !predictions(rule).is_empty());
        answer.findings.sort();
        answer
    }
}

fn ask_built_in(program: &str, rigour: Rigour) -> Answer {
    let report = built_in_report(program, false);
    Answer {
        findings: report.findings.iter().map(|finding| (finding.rule, finding.confidence)).collect(),
        differs_from_exhaustive: rigour == Rigour::Thorough
            && report.findings != built_in_report(program, true).findings,
        skipped: report.skipped.into_iter().map(|skip| skip.reason).collect(),
    }
}

fn ask_binary(binary: &Path, program: &str, rigour: Rigour) -> Result<Answer> {
    let folder = tempfile::tempdir()?;
    for (name, text) in [("main.rs", program), ("bodies.c", library::BODIES), ("finalint.toml", library::CONTRACTS)] {
        fs::write(folder.path().join(name), text)?;
    }
    let check = |flags: &[&str]| -> Result<serde_json::Value> {
        let output =
            Command::new(binary).args(["check", "--format", "json"]).args(flags).current_dir(&folder).output()?;
        serde_json::from_slice(&output.stdout).with_context(|| format!("finalint gave no report ({})", output.status))
    };
    let report = check(&[])?;
    let differs_from_exhaustive =
        rigour == Rigour::Thorough && report["findings"] != check(&["--exhaustive"])?["findings"];
    let report: json::Report = serde_json::from_value(report)?;
    let mut findings = Vec::new();
    for finding in report.findings {
        let confidence = match finding.confidence {
            json::Confidence::Certain => Confidence::Certain,
            json::Confidence::Possible => Confidence::Possible,
        };
        findings.push((Rule::from_name(&finding.rule).context("finalint named an unknown rule")?, confidence));
    }
    Ok(Answer {
        findings,
        differs_from_exhaustive,
        skipped: report.skipped.into_iter().map(|skip| skip.reason).collect(),
    })
}

/// What a rule says will happen at run time.
fn predictions(rule: Rule) -> &'static [Fault] {
    match rule {
        Rule::OverwrittenByCall | Rule::OverwrittenByAssignment => &[Fault::Leak, Fault::InvalidFree],
        Rule::StaleAfterCall | Rule::DoubleFinalise => &[Fault::DoubleFree],
        Rule::FinalisesUnowned => &[Fault::InvalidFree],
        Rule::UseAfterFinalise | Rule::OutlivesOwner => &[Fault::UseAfterFree],
        Rule::NeverFinalised => &[Fault::Leak],
        Rule::WrongFinaliser => &[Fault::WrongFree],
        _ => &[],
    }
}

fn happened(rule: Rule, verdict: Verdict) -> bool {
    predictions(rule).iter().any(|&fault| verdict.shows(fault))
}

/// A way in which the lint is wrong about a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mistake {
    /// The program is correct, and has a finding.
    FalseAlarm,
    /// It is faulty, and no finding that counts predicts what happened.
    Miss,
    /// Its fault is found, and another finding predicts what never happened.
    Surplus,
}

impl Answer {
    pub(super) fn mistake(&self, verdict: Verdict) -> Option<Mistake> {
        // A leak on one exit is `possible` by design: the lint cannot know that some run takes that exit.
        let counts = |rule, sure| sure == Confidence::Certain || rule == Rule::NeverFinalised;
        let happened = |rule| happened(rule, verdict);
        let mut findings = self.findings.iter();
        if !verdict.is_faulty() {
            findings.next().map(|_| Mistake::FalseAlarm)
        } else if !findings.clone().any(|&(rule, sure)| counts(rule, sure) && happened(rule)) {
            Some(Mistake::Miss)
        } else {
            findings.any(|&(rule, _)| !happened(rule)).then_some(Mistake::Surplus)
        }
    }

    pub(super) fn is_certain_of(&self, verdict: Verdict) -> bool {
        self.findings.iter().any(|&(rule, sure)| sure == Confidence::Certain && happened(rule, verdict))
    }

    /// What no change of layout may alter: the faults that the findings predict, and how surely.
    pub(super) fn verdict(&self) -> Vec<(&'static [Fault], Confidence)> {
        let findings = self.findings.iter();
        let mut verdict: Vec<_> = findings.map(|&(rule, sure)| (predictions(rule), sure)).collect();
        verdict.sort();
        verdict.dedup();
        verdict
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let findings = self.findings.iter().map(|(rule, sure)| format!("{rule} ({sure:?})"));
        let skipped = self.skipped.iter().map(|reason| format!("skipped: {reason}"));
        let parts: Vec<_> = findings.chain(skipped).collect();
        if parts.is_empty() { f.write_str("nothing") } else { f.write_str(&parts.join(", ")) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lint_has_a_body_or_a_contract_for_each_function_and_never_both() {
        for line in include_str!("library/declarations.txt").lines() {
            let (symbol, _) = line.split_once('(').unwrap();
            let twin = symbol.replacen("text_", "ext_", 1);
            assert!(CONTRACTS.get(&twin).is_some(), "{twin}");
            if twin != symbol {
                assert!(CONTRACTS.get(symbol).is_none(), "{symbol}");
                assert!(library::BODIES.contains(&format!("{symbol}(")), "{symbol}");
            }
        }
    }
}
