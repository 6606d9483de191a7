//! `cargo xtask moves`: whether the lint moves and drops values when rustc does.
//!
//! A seed gives a [`tree`] of [forms](form), each of which is right by construction. The [`judge`] runs
//! the [`program`] with probes, which record when each block is freed. A [`trial`] then lints it twice:
//! with each raw pointer used as late as is safe, and with one more use just after a drop.
//! What the lint gets wrong is [shrunk](shrink) and saved.

mod form;
mod judge;
mod program;
mod report;
mod shrink;
#[cfg(test)]
mod tests;
mod tree;
mod trial;

use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use fastrand::Rng;
use rayon::prelude::*;

use crate::corpus::linter::{self, Linter};
use crate::corpus::project;
use form::{Edition, FORMS, Sort};
use judge::Judge;
use program::{Owner, Program};
use report::Figures;
use tree::{Plan, Tree};
use trial::{Case, Trial};

/// How often a seed may draw a program that is of no use. More means that the forms are broken.
const MAX_DRAWS: usize = 10;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The seed of the first program. Each program has the next.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many programs to generate.
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// In place of seeds, try each form alone, with every use that can be planted.
    /// With a text, only the forms whose names contain it.
    #[arg(long, value_name = "TEXT", num_args = 0..=1, default_missing_value = "", conflicts_with_all = ["seed", "count"])]
    forms: Option<String>,
    /// Add the forms with `Rc`, `Arc`, `Cell`, `RefCell`, `MaybeUninit` and `Pin`.
    #[arg(long)]
    wider: bool,
    /// The most failures to shrink. The rest are saved in target/moves/cases as they are.
    #[arg(long, default_value_t = 60, value_name = "COUNT")]
    shrink: usize,
    /// The binary to run, instead of a fresh debug build.
    #[arg(long, value_name = "PATH")]
    finalint: Option<PathBuf>,
    /// Print the programs, each with its planted use, and do not lint them.
    #[arg(long)]
    print: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let end = args.seed.checked_add(args.count).context("--seed is too large for --count")?;
    let mut judge = Judge::new(&folder())?;
    let cases = match &args.forms {
        Some(text) => form_cases(text, args.wider, &mut judge)?,
        None => seeded_cases(args.seed..end, args.wider, &mut judge)?,
    };
    if args.print {
        for case in &cases {
            let source = case.source(case.plants.first().copied());
            println!("// {}, edition {}\n{}", case.name, source.edition.year(), source.standalone());
        }
        return Ok(());
    }
    let linter = linter(args.finalint.clone())?;
    let trials = lint(cases, &linter)?;
    let figures = Figures::of(&trials);
    print!("{figures}");
    report::tally(&folder().join("tally.txt"), &trials)?;

    let mut failures = Vec::new();
    for mut trial in trials {
        trial.failures.dedup_by_key(|failure| failure.mistake);
        failures.extend(trial.failures.into_iter().map(|failure| (trial.case.clone(), failure)));
    }
    let mut listed = failures.len();
    // A form that is alone is as small as it gets.
    if args.forms.is_none() {
        listed = listed.min(args.shrink);
        shrink::shrink(&mut failures[..listed], &mut judge, &linter)?;
    }
    report::save(&folder().join("cases"), &failures, listed)?;
    ensure!(figures.meet_the_targets(), "the lint misses its targets");
    Ok(())
}

fn folder() -> PathBuf {
    project().join("target/moves")
}

fn linter(binary: Option<PathBuf>) -> Result<Linter> {
    let binary = match binary {
        Some(path) => path.canonicalize().with_context(|| format!("cannot find {}", path.display()))?,
        None => linter::build_as_tested()?,
    };
    Ok(Linter { binary })
}

fn lint(cases: Vec<Case>, linter: &Linter) -> Result<Vec<Trial>> {
    cases.into_par_iter().map(|case| case.lint(linter)).collect()
}

/// A case for each seed, with one use to plant. A seed draws again if its program frees nothing
/// before a probe, or if rustc rejects it, as when a temporary outlives what it borrows.
fn seeded_cases(seeds: Range<u64>, wider: bool, judge: &mut Judge) -> Result<Vec<Case>> {
    let mut pending: Vec<_> = seeds.map(|seed| (seed, Rng::with_seed(seed))).collect();
    let mut cases = Vec::new();
    for _ in 0..MAX_DRAWS {
        let programs: Vec<_> = pending.par_iter_mut().map(|(_, rng)| Plan::random(rng, wider)).collect();
        let verdicts = judge.judge(&programs.par_iter().map(Program::probed).collect::<Vec<_>>())?;
        for (((seed, mut rng), program), verdict) in
            std::mem::take(&mut pending).into_iter().zip(programs).zip(verdicts)
        {
            match verdict {
                Ok(record) => {
                    let case = Case::new(format!("seed-{seed}"), program, record)?;
                    if let Some(&planted) = rng.choice(&case.plants) {
                        cases.push((seed, Case { plants: vec![planted], ..case }));
                        continue;
                    }
                }
                Err(error) => {
                    eprintln!("seed {seed} draws again, as rustc rejects {:?}: {error}", program.form_names())
                }
            }
            pending.push((seed, rng));
        }
    }
    ensure!(pending.is_empty(), "seed {} gives no program in {MAX_DRAWS} draws", pending[0].0);
    cases.sort_by_key(|(seed, _)| *seed);
    Ok(cases.into_iter().map(|(_, case)| case).collect())
}

/// Each form alone, in its oldest edition and in the newest, which are on both sides of every change.
fn form_cases(text: &str, wider: bool, judge: &mut Judge) -> Result<Vec<Case>> {
    let (mut names, mut programs) = (Vec::new(), Vec::new());
    for form in FORMS.iter().filter(|form| form.name.contains(text) && (wider || !form.wider)) {
        for edition in Edition::ALL.into_iter().filter(|&it| it == form.since || it == Edition::E2024) {
            let body = Tree::of(form, Sort::Buf).into_statement();
            let program = Plan { edition, owner: Owner::Named, body }.expand();
            ensure!(program.forms.iter().any(|it| it.name == form.name), "`{}` cannot stand alone", form.name);
            names.push(format!("{}-{}", form.name, edition.year()));
            programs.push(program);
        }
    }
    ensure!(!programs.is_empty(), "no form has `{text}` in its name");
    let verdicts = judge.judge(&programs.iter().map(Program::probed).collect::<Vec<_>>())?;
    let case = |((name, program), verdict): ((String, Program), judge::Verdict)| {
        let record = verdict.map_err(|error| anyhow!("rustc rejects {name}: {error}"))?;
        Case::new(name, program, record)
    };
    names.into_iter().zip(programs).zip(verdicts).map(case).collect()
}
