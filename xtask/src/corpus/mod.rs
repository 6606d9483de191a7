//! `cargo xtask corpus`: lints the pinned crates and compares the findings with the committed list.

pub(crate) mod linter;
mod list;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, bail, ensure};

use linter::{Linter, LinterArgs};
use list::List;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Rewrite corpus/findings.toml, keeping the verdicts that it has
    #[arg(long)]
    bless: bool,
    #[command(flatten)]
    linter: LinterArgs,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let path = folder().join("findings.toml");
    let committed = List::parse(&read(&path)?).with_context(|| path.display().to_string())?;
    let vendor = fetch()?;
    let linter = Linter::new(&args.linter)?;

    if let Some(skip) = linter.check(&vendor)?.skipped.first() {
        bail!("{} is skipped: {}", skip.place, skip.reason);
    }

    let mut current = List::default();
    for name in crates()? {
        let report = linter.check(&vendor.join(&name))?;
        let unfiltered = linter.check_with(&vendor.join(&name), &["--exhaustive"])?;
        ensure!(report.findings == unfiltered.findings, "{name} has other findings when no work is skipped");
        for finding in report.findings {
            current.add(&name, finding, &committed);
        }
    }

    let differences = committed.differences(&current);
    for difference in &differences {
        println!("{difference}");
    }
    println!("{}", current.tally());
    if args.bless {
        fs::write(&path, current.render()?).with_context(|| format!("cannot write {}", path.display()))?;
    } else {
        ensure!(differences.is_empty(), "the findings have changed: read them, then run `cargo xtask corpus --bless`");
    }
    ensure!(current.is_labelled(), "give each finding in {} a verdict and a reason", path.display());
    Ok(())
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

/// The names of the pinned crates, each a subfolder of what [`fetch`] returns.
pub(crate) fn crates() -> anyhow::Result<Vec<String>> {
    let path = folder().join("Cargo.toml");
    let manifest: toml::Table = read(&path)?.parse().with_context(|| path.display().to_string())?;
    let pins = manifest.get("dependencies").and_then(toml::Value::as_table);
    let pins = pins.with_context(|| format!("{} has no dependencies", path.display()))?;
    Ok(pins.keys().cloned().collect())
}

/// The folder that holds the crates and all their dependencies, fetched if it is out of date.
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
    fs::write(&stamp, pins).with_context(|| format!("cannot write {}", stamp.display()))?;
    Ok(vendor)
}
