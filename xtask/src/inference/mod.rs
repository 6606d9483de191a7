//! `cargo xtask inference`: infers contracts for both lists of crates with the packs switched off, and compares them
//! with the packs.

mod compare;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use finalint_rules::contract::{Contracts, built_in};
use rayon::prelude::*;
use serde::Deserialize;

use crate::corpus::linter::{Linter, LinterArgs};
use crate::corpus::{self, published};
use compare::Verdict;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Fail if fewer than this percentage agree
    #[arg(long, value_name = "PERCENT", default_value_t = 85)]
    at_least: usize,
    /// Print each contract that disagrees
    #[arg(long)]
    verbose: bool,
    #[command(flatten)]
    linter: LinterArgs,
}

/// What `finalint infer --format json` prints.
#[derive(Deserialize)]
struct Drafts {
    contracts: Vec<Draft>,
    without_evidence: Vec<String>,
}

#[derive(Deserialize)]
struct Draft {
    symbol: String,
    toml: String,
}

#[derive(Deserialize)]
struct Table {
    contracts: Contracts,
}

/// Counts of the guessed functions that a pack knows. One that two crates call counts twice.
#[derive(Clone, Copy, Default)]
struct Tally {
    guessed: usize,
    inferred: usize,
    agreeing: usize,
    /// Those inferred to do more than borrow their arguments, and how many of those agree.
    telling: usize,
    telling_agreeing: usize,
}

impl Tally {
    fn add(&mut self, verdict: Option<&Verdict>) {
        self.guessed += 1;
        let Some(verdict) = verdict else { return };
        let agrees = verdict.differences.is_empty();
        self.inferred += 1;
        self.agreeing += usize::from(agrees);
        self.telling += usize::from(verdict.is_telling);
        self.telling_agreeing += usize::from(verdict.is_telling && agrees);
    }

    fn print(self, name: &str) {
        let share =
            |part: usize, whole: usize| format!("{part}/{whole} ({:.1}%)", 100.0 * part as f64 / whole.max(1) as f64);
        println!(
            "{name:28} inferred {:20} agree {:20} of those that do more than borrow {}",
            share(self.inferred, self.guessed),
            share(self.agreeing, self.inferred),
            share(self.telling_agreeing, self.telling)
        );
    }
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let (linter, folders) = (Linter::new(&args.linter)?, folders()?);
    let all: Vec<_> = folders.par_iter().map(|folder| infer(&linter, folder)).collect::<anyhow::Result<_>>()?;
    let (mut total, mut by_crate) = (Tally::default(), BTreeMap::<_, Tally>::new());
    for (folder, drafts) in folders.iter().zip(all) {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let mut verdicts: Vec<_> = drafts.without_evidence.iter().filter_map(|it| built_in(it)).map(|_| None).collect();
        for Draft { symbol, toml } in &drafts.contracts {
            let Some(pack) = built_in(symbol) else { continue };
            let inferred = toml::from_str::<Table>(toml)?.contracts.get(symbol).context("a draft has no contract")?;
            // A pattern may speak of nothing that the draft does.
            let Some(verdict) = Verdict::of(&inferred, &pack) else { continue };
            if args.verbose && !verdict.differences.is_empty() {
                println!("{name}: {symbol}: {}", verdict.differences.join("; "));
            }
            verdicts.push(Some(verdict));
        }
        for verdict in &verdicts {
            total.add(verdict.as_ref());
            by_crate.entry(name.clone()).or_default().add(verdict.as_ref());
        }
    }
    by_crate.iter().for_each(|(name, tally)| tally.print(name));
    total.print("all");
    ensure!(
        total.inferred > 0 && total.agreeing * 100 >= total.inferred * args.at_least,
        "fewer than {}% of the inferred contracts agree with the packs",
        args.at_least
    );
    Ok(())
}

fn folders() -> anyhow::Result<Vec<PathBuf>> {
    let (vendor, second) = (corpus::fetch()?, corpus::second_list()?);
    published::fetch(&second)?;
    let first = corpus::crates()?.into_iter().map(|name| vendor.join(name));
    Ok(first.chain(second.iter().map(|release| release.folder())).collect())
}

fn infer(linter: &Linter, folder: &Path) -> anyhow::Result<Drafts> {
    let mut command = Command::new(&linter.binary);
    let output = command.args(["infer", "--no-packs", "--format", "json"]).current_dir(folder).output();
    let output = output.with_context(|| format!("cannot run {}", linter.binary.display()))?;
    let error = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "finalint failed in {}: {}", folder.display(), error.trim());
    serde_json::from_slice(&output.stdout).with_context(|| format!("cannot parse the drafts for {}", folder.display()))
}
