//! `cargo xtask bugs`: lints published versions that have a known bug, and says which bugs are found.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, ensure};
use rayon::prelude::*;
use serde::Deserialize;

use crate::corpus::linter::{Finding, Linter, LinterArgs};
use crate::corpus::published::{self, Release};
use crate::corpus::{self, print_shares, read, write};

const HEADER: &str = "# The bugs of bugs.tsv that the lint finds, written by `cargo xtask bugs --bless`.";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Rewrite corpus/bugs-found.txt
    #[arg(long)]
    bless: bool,
    #[command(flatten)]
    linter: LinterArgs,
}

/// A row of `corpus/bugs.tsv`.
#[derive(Deserialize)]
struct Bug {
    id: String,
    #[serde(rename = "crate")]
    krate: String,
    buggy: String,
    /// A version, or `-` when no release has the fix.
    fixed: String,
    file: String,
    first_line: usize,
    last_line: usize,
    class: String,
}

type Findings = BTreeMap<Release, Vec<Finding>>;

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let bugs = load()?;
    let path = corpus::folder().join("bugs-found.txt");
    let record = read(&path)?;
    let recorded: BTreeSet<&str> = record.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let found = find(&bugs, &Linter::new(&args.linter)?)?;

    for bug in bugs.iter().filter(|bug| !found.contains(bug.id.as_str())) {
        println!("missed {} ({})", bug.id, bug.class);
    }
    print_shares("class", bugs.iter().map(|bug| (bug.class.as_str(), found.contains(bug.id.as_str()))));
    println!("\nfound {} of {} real bugs", found.len(), bugs.len());
    for id in found.difference(&recorded) {
        println!("+ {id} is newly found{}", if args.bless { "" } else { ": keep it so with `--bless`" });
    }
    let lost: Vec<&str> = recorded.difference(&found).copied().collect();
    for id in &lost {
        println!("- {id} is lost");
    }

    if args.bless {
        let lines: Vec<&str> = [HEADER].into_iter().chain(found).collect();
        return write(&path, &(lines.join("\n") + "\n"));
    }
    ensure!(lost.is_empty(), "{} lists bugs that are no longer found: {}", path.display(), lost.join(", "));
    Ok(())
}

fn load() -> anyhow::Result<Vec<Bug>> {
    let path = corpus::folder().join("bugs.tsv");
    let text = read(&path)?;
    let mut table = csv::ReaderBuilder::new().delimiter(b'\t').quoting(false).from_reader(text.as_bytes());
    table.deserialize().collect::<Result<_, _>>().with_context(|| path.display().to_string())
}

/// The ids of the bugs that are found.
fn find<'a>(bugs: &'a [Bug], linter: &Linter) -> anyhow::Result<BTreeSet<&'a str>> {
    let before = lint(bugs.iter().map(Bug::buggy).collect(), linter)?;
    // A fixed version matters only when there is a finding for the fix to remove.
    let suspects: Vec<&Bug> =
        bugs.iter().filter(|bug| before[&bug.buggy()].iter().any(|finding| bug.is_touched_by(finding))).collect();
    let after = lint(suspects.iter().filter_map(|bug| bug.fixed()).collect(), linter)?;
    let is_found = |bug: &&Bug| bug.is_found(&before[&bug.buggy()], bug.fixed().map_or(&[], |fixed| &after[&fixed]));
    Ok(suspects.into_iter().filter(is_found).map(|bug| bug.id.as_str()).collect())
}

fn lint(releases: BTreeSet<Release>, linter: &Linter) -> anyhow::Result<Findings> {
    let releases = Vec::from_iter(releases);
    published::fetch(&releases)?;
    let lint_one =
        |release: Release| linter.check_both_ways(&release.folder()).map(|report| (release, report.findings));
    releases.into_par_iter().map(lint_one).collect()
}

impl Bug {
    fn buggy(&self) -> Release {
        Release { name: self.krate.clone(), version: self.buggy.clone() }
    }

    fn fixed(&self) -> Option<Release> {
        if self.fixed == "-" {
            return None;
        }
        Some(Release { name: self.krate.clone(), version: self.fixed.clone() })
    }

    fn is_touched_by(&self, finding: &Finding) -> bool {
        finding.touches(&self.file, &(self.first_line..=self.last_line))
    }

    /// Whether a finding touches the faulty function, and the fix removes it.
    ///
    /// A finding that the fix leaves is about something else. Lines move between versions, so findings
    /// are counted by rule and item.
    fn is_found(&self, before: &[Finding], after: &[Finding]) -> bool {
        before.iter().filter(|finding| self.is_touched_by(finding)).any(|finding| {
            let alike = |other: &&Finding| other.rule == finding.rule && other.item == finding.item;
            after.iter().filter(alike).count() < before.iter().filter(alike).count()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::corpus::linter::{Confidence, Place};

    /// A finding at the first of `lines`, whose trace goes through the rest.
    fn finding(item: &str, file: &str, lines: &[usize]) -> Finding {
        let mut places = lines.iter().map(|&line| Place { path: file.into(), line });
        Finding {
            rule: "double-finalise".into(),
            confidence: Confidence::Possible,
            message: String::new(),
            item: item.into(),
            place: places.next().unwrap(),
            trace: places.collect(),
        }
    }

    fn bug_in_lines_10_to_20() -> Bug {
        Bug { file: "a.rs".into(), first_line: 10, last_line: 20, ..load().unwrap().remove(0) }
    }

    #[test]
    fn a_finding_must_point_into_or_trace_through_the_function() {
        let is_found = |file, lines| bug_in_lines_10_to_20().is_found(&[finding("f", file, lines)], &[]);
        assert!(is_found("a.rs", &[10]) && is_found("a.rs", &[20]) && is_found("a.rs", &[50, 15]));
        assert!(!is_found("a.rs", &[9, 21]) && !is_found("b.rs", &[15]));
    }

    #[test]
    fn the_fix_must_remove_a_finding_from_that_item() {
        let is_found =
            |item| bug_in_lines_10_to_20().is_found(&[finding("f", "a.rs", &[15])], &[finding(item, "a.rs", &[70])]);
        assert!(is_found("g"));
        assert!(!is_found("f"));
    }

    #[test]
    fn each_bug_has_an_id_of_its_own() {
        let bugs = load().unwrap();
        assert_eq!(bugs.iter().map(|bug| &bug.id).collect::<BTreeSet<_>>().len(), bugs.len());
    }

    #[test]
    fn no_list_shares_a_crate_with_an_earlier_one_or_with_the_bugs() {
        let mut others = corpus::crates().unwrap();
        others.extend(load().unwrap().into_iter().map(|bug| bug.krate));
        for release in [corpus::second_list().unwrap(), corpus::third_list().unwrap()].concat() {
            assert!(!others.contains(&release.name), "{release}");
            others.push(release.name);
        }
    }
}
