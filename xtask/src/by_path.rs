//! `cargo xtask by-path`: checks that a fault is still found once the `-sys` crate's source can be read.
//!
//! `librocksdb-sys` declares its functions in an `include!` of a file that only a build makes. A lint that
//! takes that module for empty sees no C function in rocksdb, and so understands less by reading more.

use std::path::Path;

use anyhow::{Context, ensure};

use crate::corpus::linter::{Confidence, Linter, LinterArgs};
use crate::corpus::{self, copy_tree, copy_with_dependencies, read, write};
use crate::seeds::{self, Seed};

const WRAPPER: &str = "rocksdb";
const SYS_CRATE: &str = "librocksdb-sys";
const RULE: &str = "double-finalise";

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    linter: LinterArgs,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let seed = seeds::load()?.into_iter().find(|seed| seed.krate == WRAPPER && seed.rule == RULE);
    let seed = seed.with_context(|| format!("corpus/seeds.toml has no `{RULE}` seed for {WRAPPER}"))?;
    let vendor = corpus::fetch()?;
    let linter = Linter::new(&args.linter)?;

    let copy = tempfile::tempdir()?;
    copy_tree(&vendor.join(WRAPPER), copy.path())?;
    write(&copy.path().join("Cargo.lock"), "")?;
    let unread = confidence(&seed, copy.path(), &linter, "missing")?;

    let fetched = copy_with_dependencies(&vendor, WRAPPER)?;
    let from_registry = confidence(&seed, fetched.path(), &linter, "from the registry")?;
    ensure!(from_registry >= unread, "{} is only `{from_registry}` once {SYS_CRATE} is fetched", seed.name());

    // As in rocksdb's own repository, the `-sys` crate is a subfolder.
    copy_tree(&vendor.join(SYS_CRATE), &copy.path().join(SYS_CRATE))?;
    depend_by_path(&copy.path().join("Cargo.toml"))?;
    let by_path = confidence(&seed, copy.path(), &linter, "as a path dependency")?;
    ensure!(by_path >= unread, "{} is only `{by_path}` once {SYS_CRATE} can be read", seed.name());
    Ok(())
}

/// How surely the seed is found by its own rule. A miss is an error.
fn confidence(seed: &Seed, folder: &Path, linter: &Linter, layout: &str) -> anyhow::Result<Confidence> {
    let before = linter.check(folder)?.findings;
    let caused = seed.new_findings(folder, linter, Linter::check_both_ways, &before).with_context(|| seed.name())?;
    let best = caused.iter().filter(|finding| finding.rule == seed.rule).map(|finding| finding.confidence).max();
    let best = best.with_context(|| format!("the fault at {} is missed with {SYS_CRATE} {layout}", seed.name()))?;
    println!("found {} ({best}) with {SYS_CRATE} {layout}", seed.name());
    Ok(best)
}

fn depend_by_path(path: &Path) -> anyhow::Result<()> {
    let mut manifest: toml::Table = read(path)?.parse().with_context(|| path.display().to_string())?;
    let dependency = manifest.get_mut("dependencies").and_then(|all| all.get_mut(SYS_CRATE)?.as_table_mut());
    let dependency = dependency.with_context(|| format!("{} does not depend on {SYS_CRATE}", path.display()))?;
    dependency.insert("path".into(), SYS_CRATE.into());
    write(path, &toml::to_string(&manifest)?)
}
