//! `cargo xtask packs`: compares the built-in contracts with the source of the libraries that crates bundle.

mod bodies;
mod compare;
mod condition;
mod disagreement;
mod fit;
mod library;
mod outline;
mod preprocess;
mod settled;
mod tally;
#[cfg(test)]
mod tests;
mod types;

use std::path::Path;

use anyhow::{Context, ensure};
use rayon::prelude::*;

use crate::corpus::{self, read};
use library::Library;
use settled::Settled;
use tally::Tally;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Check only these packs
    packs: Vec<String>,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let path = corpus::folder().join("settled.toml");
    let settled = Settled::parse(&read(&path)?).with_context(|| path.display().to_string())?;
    let libraries = library::all()?;
    for pack in args.packs.iter().chain(settled.packs()) {
        ensure!(libraries.contains_key(pack), "corpus/libraries.toml has no library for the pack `{pack}`");
    }
    let mut chosen = Vec::new();
    for (pack, library) in libraries.iter().filter(|(pack, _)| args.packs.is_empty() || args.packs.contains(pack)) {
        chosen.push((pack, library, library.folder()?));
    }
    let tallies: Vec<_> = chosen
        .par_iter()
        .with_max_len(1)
        .map(|(pack, library, root)| check(pack, library, root).with_context(|| format!("cannot check `{pack}`")))
        .collect::<anyhow::Result<_>>()?;

    println!("{:10}{:>11}{:>11}{:>11}{:>11}{:>11}", "pack", "contracts", "found", "understood", "agree", "disagree");
    let (mut totals, mut problems) = ([0; 5], Vec::new());
    for ((pack, ..), tally) in chosen.iter().zip(&tallies) {
        let row = [tally.contracts, tally.found, tally.understood, tally.agree, tally.disagree()];
        print_row(pack, row);
        totals = std::array::from_fn(|column| totals[column] + row[column]);
        problems.extend(settled.problems(pack, &tally.disagreements));
    }
    print_row("all", totals);
    ensure!(
        problems.is_empty(),
        "the packs fail their check: mend the pack, or say in {} why it is right\n{}",
        path.display(),
        problems.join("\n")
    );
    Ok(())
}

fn check(pack: &str, library: &Library, root: &Path) -> anyhow::Result<Tally> {
    let text = read(&corpus::project().join(format!("rules/contracts/{pack}.toml")))?;
    Tally::of(&text, &preprocess::run(library, root)?, library)
}

fn print_row(name: &str, figures: [usize; 5]) {
    println!("{name:10}{}", figures.map(|figure| format!("{figure:11}")).concat());
}
