//! `cargo xtask corpus`: lints three lists of pinned crates, with their dependencies and without, and compares
//! the results with the committed ones.

pub(crate) mod linter;
pub(crate) mod published;
mod record;
mod share;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fmt, fs};

use anyhow::{Context, bail, ensure};
use clap::ValueEnum;
use rayon::prelude::*;
use tempfile::TempDir;
use walkdir::WalkDir;

use linter::{Linter, LinterArgs, Report};
use published::Release;
use record::Record;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Rewrite the committed findings, keeping the verdicts that they have
    #[arg(long)]
    bless: bool,
    /// Check only this list
    #[arg(long)]
    list: Option<List>,
    #[command(flatten)]
    linter: LinterArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum List {
    /// The crates of corpus/Cargo.toml
    First,
    /// The crates of corpus/second-crates.toml
    Second,
    /// The crates of corpus/third-crates.toml
    Third,
}

impl fmt::Display for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            List::First => "first list",
            List::Second => "second list",
            List::Third => "third list",
        })
    }
}

impl List {
    fn record_path(self) -> PathBuf {
        folder().join(match self {
            List::First => "findings.toml",
            List::Second => "second-findings.toml",
            List::Third => "third-findings.toml",
        })
    }

    /// Fetches the crates. Gives the folder that holds them, and the name of each one's subfolder.
    fn fetch(self) -> anyhow::Result<(PathBuf, Vec<String>)> {
        let releases = match self {
            List::First => return Ok((fetch()?, crates()?)),
            List::Second => second_list()?,
            List::Third => third_list()?,
        };
        published::fetch(&releases)?;
        Ok((published::root(), releases.iter().map(Release::to_string).collect()))
    }
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let linter = Linter::new(&args.linter)?;
    let mut problems = Vec::new();
    for &list in List::value_variants() {
        if args.list.is_none_or(|only| only == list) {
            problems.extend(check(list, &linter, args.bless)?.iter().map(|problem| format!("{list}: {problem}")));
        }
    }
    if !problems.is_empty() {
        bail!("the corpus fails its check\n{}", problems.join("\n"));
    }
    Ok(())
}

/// Prints the list's differences and tally, and gives every reason to fail.
fn check(list: List, linter: &Linter, bless: bool) -> anyhow::Result<Vec<String>> {
    let path = list.record_path();
    let committed = Record::parse(&read(&path)?).with_context(|| path.display().to_string())?;
    let (root, names) = list.fetch()?;
    let lint = |name: &String| {
        let copy = (list == List::First).then(|| copy_with_dependencies(&root, name)).transpose()?;
        let folder = copy.as_ref().map_or_else(|| root.join(name), |copy| copy.path().to_owned());
        Ok((linter.check_both_ways(&folder)?, linter.check_alone(&folder)?))
    };
    let reports: Vec<(Report, Report)> = names.par_iter().map(lint).collect::<anyhow::Result<_>>()?;

    let mut problems = Vec::new();
    let mut current = Record::default();
    for (name, (report, alone)) in names.iter().zip(reports) {
        current.add(name, report, alone.findings, &committed);
    }
    if list == List::First {
        problems.extend(dependency_skips(linter, &root, &names)?);
    }

    println!("{list}: {} crates in {}", names.len(), root.display());
    let differences = committed.differences(&current);
    for difference in &differences {
        println!("{difference}");
    }
    println!("{}\n\n{}\n", current.tally(), current.shares());
    if bless {
        write(&path, &current.render()?)?;
    } else if !differences.is_empty() {
        problems.push("the findings have changed: read them, then run `cargo xtask corpus --bless`".into());
    }
    if !current.is_labelled() {
        problems.push(format!("give each finding in {} a verdict, and each entry a reason", path.display()));
    }
    // The third list records how the lint does on a sample, whatever that shows.
    if list == List::Third {
        return Ok(problems);
    }
    problems.extend(current.false_certainties().map(|finding| format!("a `certain` finding is false: {finding}")));
    problems.extend(current.missed_targets());
    problems.extend(current.lost().map(|finding| format!("reading dependencies loses or weakens {finding}")));
    Ok(problems)
}

/// The vendor folder also holds the dependencies of the `crates`. They must be analysed in full, except for those
/// that are known to reach a limit, some of which take minutes to get there.
fn dependency_skips(linter: &Linter, vendor: &Path, crates: &[String]) -> anyhow::Result<Vec<String>> {
    let path = folder().join("over-limit.toml");
    let known: BTreeMap<String, String> = toml::from_str(&read(&path)?).with_context(|| path.display().to_string())?;
    let mut names = Vec::new();
    for entry in fs::read_dir(vendor).with_context(|| format!("cannot read {}", vendor.display()))? {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.retain(|name| vendor.join(name).is_dir() && !crates.contains(name) && !known.contains_key(name));
    names.sort();
    let skips = |name: &String| {
        let skipped = linter.check_alone(&vendor.join(name))?.skipped;
        Ok(skipped.iter().map(|skip| format!("{name}/{} is skipped: {}", skip.place, skip.reason)).collect())
    };
    Ok(names.par_iter().map(skips).collect::<anyhow::Result<Vec<Vec<_>>>>()?.concat())
}

/// Prints how many faults of each group were found, given each fault's group and whether it was.
pub(crate) fn print_shares<'a>(heading: &str, faults: impl Iterator<Item = (&'a str, bool)>) {
    let mut shares = BTreeMap::<&str, (usize, usize)>::new();
    for (group, is_found) in faults {
        let (found, all) = shares.entry(group).or_default();
        *found += usize::from(is_found);
        *all += 1;
    }
    println!("\n{heading:26} found");
    for (group, (found, all)) in shares {
        println!("{group:26} {found:2}/{all}");
    }
}

pub(crate) fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

/// The folder of the corpus's manifest and lists.
pub(crate) fn folder() -> PathBuf {
    project().join("corpus")
}

pub(crate) fn read(path: &Path) -> anyhow::Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

pub(crate) fn write(path: &Path, text: &str) -> anyhow::Result<()> {
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}

/// Copies a folder's contents without their permissions, so that the copy can be edited.
pub(crate) fn copy_tree(from: &Path, to: &Path) -> anyhow::Result<()> {
    for entry in WalkDir::new(from) {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from)?);
        let copied = if entry.file_type().is_dir() {
            fs::create_dir_all(&target)
        } else {
            fs::read(entry.path()).and_then(|bytes| fs::write(&target, bytes))
        };
        copied.with_context(|| format!("cannot copy {} to {}", entry.path().display(), target.display()))?;
    }
    Ok(())
}

/// A copy of one of the first list's crates, whose dependencies are those in `vendor`. The lock file that it was
/// published with names other versions, so it gets the list's.
pub(crate) fn copy_with_dependencies(vendor: &Path, name: &str) -> anyhow::Result<TempDir> {
    let copy = tempfile::tempdir()?;
    copy_tree(&vendor.join(name), copy.path())?;
    write(&copy.path().join("Cargo.lock"), &read(&folder().join("Cargo.lock"))?)?;
    let directory = toml::Value::from(vendor.to_str().context("the vendor folder's path is not UTF-8")?);
    let config = format!("source.crates-io.replace-with = 'vendor'\nsource.vendor.directory = {directory}\n");
    fs::create_dir_all(copy.path().join(".cargo"))?;
    write(&copy.path().join(".cargo/config.toml"), &config)?;
    Ok(copy)
}

/// The names of the first list's crates, each a subfolder of what [`fetch`] returns.
pub(crate) fn crates() -> anyhow::Result<Vec<String>> {
    let path = folder().join("Cargo.toml");
    let manifest: toml::Table = read(&path)?.parse().with_context(|| path.display().to_string())?;
    let pins = manifest.get("dependencies").and_then(toml::Value::as_table);
    let pins = pins.with_context(|| format!("{} has no dependencies", path.display()))?;
    Ok(pins.keys().cloned().collect())
}

pub(crate) fn second_list() -> anyhow::Result<Vec<Release>> {
    releases("second-crates.toml")
}

pub(crate) fn third_list() -> anyhow::Result<Vec<Release>> {
    releases("third-crates.toml")
}

fn releases(file: &str) -> anyhow::Result<Vec<Release>> {
    let path = folder().join(file);
    let pins: BTreeMap<String, String> = toml::from_str(&read(&path)?).with_context(|| path.display().to_string())?;
    Ok(pins.into_iter().map(|(name, version)| Release { name, version }).collect())
}

/// The folder that holds the first list's crates and all their dependencies, fetched if it is out of date.
pub(crate) fn fetch() -> anyhow::Result<PathBuf> {
    let vendor = folder().join("vendor");
    let pins = read(&folder().join("Cargo.toml"))? + &read(&folder().join("Cargo.lock"))?;
    // Written last, so that an interrupted fetch is repeated.
    let stamp = vendor.join(".pins");
    if fs::read_to_string(&stamp).is_ok_and(|fetched| fetched == pins) {
        return Ok(vendor);
    }
    eprintln!("fetching the corpus into {}", vendor.display());
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["vendor", "--locked", "--quiet", "--respect-source-config"]);
    let status = cargo.current_dir(folder()).status().context("cannot run cargo")?;
    ensure!(status.success(), "`cargo vendor` failed in {}", folder().display());
    write(&stamp, &pins)?;
    Ok(vendor)
}
