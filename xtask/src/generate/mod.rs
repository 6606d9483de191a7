//! `cargo xtask generated`: the lint against the execution of programs that nobody chose.
//!
//! A seed gives a [`plan`], which is [written](write) out as Rust from [templates](template). The
//! [`judge`] runs the program, the [`lint`] reads it, and where they disagree it is [shrunk](shrink) and saved.

mod cases;
mod figures;
pub(crate) mod judge;
mod library;
mod lint;
mod plan;
mod rewrite;
mod shrink;
mod template;
#[cfg(test)]
mod tests;
mod trial;
mod write;

use std::ops::Range;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use rayon::prelude::*;

use crate::corpus::project;
use figures::Figures;
use judge::{Judge, Verdict};
use lint::Linter;
use plan::Plan;
use template::Family;
use trial::{Problem, Trial};
use write::{program, runnable, write};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The seed of the first program. Each program has the next.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many programs to generate.
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// The families of templates to draw from. `actions` alone gives straight code.
    #[arg(long, value_delimiter = ',', default_values_t = Family::ALL, value_name = "FAMILIES")]
    only: Vec<Family>,
    /// How many of the programs are also linted rewritten and with `--exhaustive`, which is slow.
    #[arg(long, default_value_t = 100, value_name = "COUNT")]
    thorough: usize,
    /// The most disagreements of each sort to shrink and save in target/generated/cases.
    #[arg(long, default_value_t = 15, value_name = "COUNT")]
    shrink: usize,
    /// Keep the programs and their verdicts in this folder, and run none whose verdict is there.
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
    /// The binary to lint with, instead of the analyzer that this command was built with.
    #[arg(long, value_name = "PATH")]
    finalint: Option<PathBuf>,
    /// Run the programs, and do not lint them.
    #[arg(long)]
    no_lint: bool,
    /// Print the programs and do nothing else.
    #[arg(long)]
    print: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let end = args.seed.checked_add(args.count).context("--seed is too large for --count")?;
    let linter = match &args.finalint {
        Some(path) => Linter::Binary(path.canonicalize().with_context(|| format!("cannot find {}", path.display()))?),
        None => Linter::BuiltIn,
    };
    let plans = timed("Drawing", || plans(args.seed..end, &args.only));
    if args.print {
        for (seed, plan) in &plans {
            println!("// Seed {seed}\n{}", runnable(plan));
        }
        return Ok(());
    }
    let mut judge = Judge::new(project(), &folder(), args.keep.as_deref())?;
    let verdicts = timed("Compiling and running", || verdicts(&plans, &mut judge))?;
    if let Some(keep) = &args.keep {
        cases::keep(keep, &plans, &verdicts)?;
    }
    if args.no_lint {
        return Ok(());
    }
    let trials = timed("Linting", || Trial::all(plans, verdicts, &linter, args.thorough));
    let figures = Figures(&trials);
    print!("{figures}");
    let passed = figures.meet_the_targets();
    if let Some(keep) = &args.keep {
        cases::list_disagreements(keep, &trials)?;
    }

    let mut disagreements: Vec<(Trial, Problem)> = Vec::new();
    for trial in trials {
        let saved = |problem| disagreements.iter().filter(|(_, other)| *other == problem).count();
        if let Some(problem) = trial.problems().into_iter().find(|&it| saved(it) < args.shrink) {
            disagreements.push((trial, problem));
        }
    }
    shrink::shrink(&mut disagreements, &linter, &mut judge)?;
    disagreements.sort_by_key(|(_, problem)| *problem);
    let cases = folder().join("cases");
    if !disagreements.is_empty() {
        println!("\nShrunk, in {}:", cases.display());
    }
    cases::save(&cases, &disagreements)?;
    ensure!(passed, "the lint misses its targets");
    Ok(())
}

fn timed<T>(name: &str, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    eprintln!("{name} took {:.1} s.", start.elapsed().as_secs_f64());
    result
}

fn folder() -> PathBuf {
    project().join("target/generated")
}

/// The plan of each seed. The seeds take turns at the families, and a program has a setting of its family.
/// Some faulty actions turn out harmless, so more than half get one.
fn plans(seeds: Range<u64>, families: &[Family]) -> Vec<(u64, Plan)> {
    let plan = |seed| {
        let mut rng = Rng::with_seed(seed);
        let (faulty, family) = (rng.u8(..5) < 3, families[(seed % families.len() as u64) as usize]);
        loop {
            let plan = Plan::random(&mut rng, faulty, family, families);
            if write(&plan).is_some_and(|program| program.has_faulty_action() == faulty && program.has(family)) {
                return (seed, plan);
            }
        }
    };
    seeds.into_par_iter().map(plan).collect()
}

fn verdicts(plans: &[(u64, Plan)], judge: &mut Judge) -> Result<Vec<Verdict>> {
    let verdicts = judge.judge(&plans.par_iter().map(|(_, plan)| runnable(plan)).collect::<Vec<_>>())?;
    for ((seed, plan), verdict) in plans.iter().zip(&verdicts) {
        ensure!(
            !verdict.is_faulty() || program(plan).has_faulty_action(),
            "seed {seed} is faulty by accident, which is a bug in the generator"
        );
    }
    Ok(verdicts)
}
