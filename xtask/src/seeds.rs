//! `cargo xtask seeds`: plants faults in copies of the corpus's crates, and measures recall.

use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, ensure};
use rayon::prelude::*;
use serde::Deserialize;

use crate::corpus::linter::{Finding, Linter, LinterArgs, Report};
use crate::corpus::{self, copy_with_dependencies, print_shares, read, write};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Plant only the faults of this crate
    #[arg(long = "crate", value_name = "NAME")]
    krate: Option<String>,
    /// Plant only the faults of these rules
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    rules: Vec<String>,
    /// Do not compare the findings with those of `--exhaustive`, which takes most of the time
    #[arg(long)]
    quick: bool,
    /// Fail when less than this share is found
    #[arg(long, value_name = "PERCENT", default_value_t = 0)]
    at_least: usize,
    #[command(flatten)]
    linter: LinterArgs,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Seeds {
    seed: Vec<Seed>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Seed {
    #[serde(rename = "crate")]
    pub(crate) krate: String,
    path: String,
    pub(crate) rule: String,
    reason: String,
    /// The line that makes a value which the edits leak from elsewhere. A finding may be there too.
    made_at: Option<usize>,
    edits: Vec<Edit>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Edit {
    line: usize,
    find: String,
    replace: String,
}

/// A way to lint the crate in a folder.
type Check = fn(&Linter, &Path) -> anyhow::Result<Report>;

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Missed,
    FoundByAnotherRule,
    Found,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let mut seeds = load()?;
    seeds.retain(|seed| args.krate.as_ref().is_none_or(|name| *name == seed.krate));
    seeds.retain(|seed| args.rules.is_empty() || args.rules.contains(&seed.rule));
    ensure!(!seeds.is_empty(), "there are no such seeds");
    let vendor = corpus::fetch()?;
    let linter = Linter::new(&args.linter)?;

    let check: Check = if args.quick { Linter::check } else { Linter::check_both_ways };

    let groups: Vec<_> = seeds.chunk_by(|a, b| a.krate == b.krate).collect();
    let outcomes = groups.par_iter().with_max_len(1).map(|group| outcomes(group, &vendor, &linter, check));
    let results: Vec<_> = seeds.iter().zip(outcomes.collect::<anyhow::Result<Vec<_>>>()?.concat()).collect();
    for (seed, _) in results.iter().filter(|result| result.1 == Outcome::Missed) {
        println!("missed {} {}: {}", seed.name(), seed.rule, seed.reason);
    }

    print_shares("crate", results.iter().map(|(seed, outcome)| (seed.krate.as_str(), *outcome != Outcome::Missed)));
    print_shares("rule", results.iter().map(|(seed, outcome)| (seed.rule.as_str(), *outcome != Outcome::Missed)));
    let count = |outcome| results.iter().filter(|result| result.1 == outcome).count();
    let found = results.len() - count(Outcome::Missed);
    let percent = 100 * found / results.len();
    println!(
        "\nfound {found} of {} ({percent}%), {} of them by another rule than the seed's",
        results.len(),
        count(Outcome::FoundByAnotherRule)
    );
    ensure!(percent >= args.at_least, "that is less than {}%", args.at_least);
    Ok(())
}

/// Plants the seeds of one crate, one at a time, in a copy of it.
fn outcomes(seeds: &[Seed], vendor: &Path, linter: &Linter, check: Check) -> anyhow::Result<Vec<Outcome>> {
    let copy = copy_with_dependencies(vendor, &seeds[0].krate)?;
    let before = linter.check(copy.path())?.findings;
    let outcome = |seed: &Seed| {
        Ok(seed.outcome(&seed.new_findings(copy.path(), linter, check, &before).with_context(|| seed.name())?))
    };
    seeds.iter().map(outcome).collect()
}

pub(crate) fn load() -> anyhow::Result<Vec<Seed>> {
    let path = corpus::folder().join("seeds.toml");
    let seeds: Seeds = toml::from_str(&read(&path)?).with_context(|| path.display().to_string())?;
    Ok(seeds.seed)
}

impl Seed {
    pub(crate) fn name(&self) -> String {
        let line = self.edits.first().map_or(0, |edit| edit.line);
        format!("{}/{}:{line}", self.krate, self.path)
    }

    /// Plants the fault in the crate at `folder`, lints it, and takes the fault out again.
    /// Gives the findings that touch the edited item or `made_at`, and are not in `before`.
    pub(crate) fn new_findings(
        &self,
        folder: &Path,
        linter: &Linter,
        check: Check,
        before: &[Finding],
    ) -> anyhow::Result<Vec<Finding>> {
        let file = folder.join(&self.path);
        let original = read(&file)?;
        let (edited, item) = plant(&original, &self.edits)?;
        write(&file, &edited)?;
        let mut after = check(linter, folder)?.findings;
        write(&file, &original)?;

        let is_new = |new: &Finding| !before.iter().any(|old| old.rule == new.rule && old.place == new.place);
        let lines: Vec<_> = self.made_at.map(|line| line..=line).into_iter().chain([item]).collect();
        after.retain(|finding| is_new(finding) && lines.iter().any(|lines| finding.touches(&self.path, lines)));
        Ok(after)
    }

    fn outcome(&self, new_findings: &[Finding]) -> Outcome {
        if new_findings.iter().any(|finding| finding.rule == self.rule) {
            Outcome::Found
        } else if new_findings.is_empty() {
            Outcome::Missed
        } else {
            Outcome::FoundByAnotherRule
        }
    }
}

/// The edited text, and the lines of the function or struct that holds the first edit.
fn plant(text: &str, edits: &[Edit]) -> anyhow::Result<(String, RangeInclusive<usize>)> {
    let mut lines: Vec<String> = text.split_inclusive('\n').map(str::to_owned).collect();
    let mut item = None;
    for Edit { line, find, replace } in edits {
        // Otherwise the findings below the edit would move, and look new.
        ensure!(!find.contains('\n') && !replace.contains('\n'), "an edit must stay on its line");
        let row =
            line.checked_sub(1).filter(|&row| row < lines.len()).with_context(|| format!("there is no line {line}"))?;
        let column = lines[row].find(find).with_context(|| format!("line {line} does not contain `{find}`"))?;
        if item.is_none() {
            item = Some(item_around(text, tree_sitter::Point { row, column })?);
        }
        lines[row].replace_range(column..column + find.len(), replace);
    }
    Ok((lines.concat(), item.context("there are no edits")?))
}

fn item_around(text: &str, point: tree_sitter::Point) -> anyhow::Result<RangeInclusive<usize>> {
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&tree_sitter_rust::LANGUAGE.into())?;
    let tree = parser.parse(text, None).context("cannot parse the file")?;
    let innermost = tree.root_node().descendant_for_point_range(point, point);
    let item = std::iter::successors(innermost, tree_sitter::Node::parent)
        .find(|node| matches!(node.kind(), "function_item" | "struct_item"))
        .context("the edit is in no function or struct")?;
    Ok(item.start_position().row + 1..=item.end_position().row + 1)
}

#[cfg(test)]
mod tests {
    use finalint_rules::Rule;

    use super::*;

    const SOURCE: &str = "struct A;\r\nimpl A {\r\n    fn leak(self) {\r\n        forget(self);\r\n    }\r\n}\r\n";

    fn remove(line: usize, find: &str) -> anyhow::Result<(String, RangeInclusive<usize>)> {
        plant(SOURCE, &[Edit { line, find: find.into(), replace: String::new() }])
    }

    #[test]
    fn an_edit_changes_one_line_of_one_function() {
        assert_eq!(remove(4, "forget(self);").unwrap(), (SOURCE.replace("forget(self);", ""), 3..=5));
    }

    #[test]
    fn an_edit_that_does_not_fit_is_an_error() {
        let error = |line, find| remove(line, find).unwrap_err().to_string();
        assert_eq!(error(3, "forget"), "line 3 does not contain `forget`");
        assert_eq!(error(0, "forget"), "there is no line 0");
        assert_eq!(error(2, "impl"), "the edit is in no function or struct");
    }

    #[test]
    fn the_seeds_cover_every_crate_and_memory_rule() {
        let seeds = load().unwrap();
        for name in corpus::crates().unwrap() {
            assert!(seeds.iter().any(|seed| seed.krate == name), "{name}");
        }
        assert!(seeds.iter().all(|seed| Rule::from_name(&seed.rule).is_some()));
        for &rule in Rule::ALL {
            let seeded = seeds.iter().any(|seed| seed.rule == rule.name());
            assert_eq!(seeded, rule != Rule::RepeatedFinaliser, "{rule}");
        }
    }
}
