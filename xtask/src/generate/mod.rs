//! `cargo xtask generated`: the lint against the execution of programs that nobody chose.
//!
//! A seed gives a [`plan`], which is [written](write) out as Rust. The [`judge`] runs the program,
//! the [`lint`] reads it, and where they disagree it is [shrunk](shrink) and saved.

mod cases;
pub(crate) mod judge;
mod library;
mod lint;
mod plan;
mod rewrite;
mod shrink;
#[cfg(test)]
mod tests;
mod write;

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use rayon::prelude::*;

use crate::corpus::project;
use judge::{Fault, Judge, Verdict};
use lint::{Answer, Mistake, lint};
use plan::Plan;
use rewrite::Rewrite;
use write::{Layout, Program, write};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The seed of the first program. Each program has the next.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many programs to generate.
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// The most disagreements of each sort to shrink and save in target/generated/cases.
    #[arg(long, default_value_t = 15, value_name = "COUNT")]
    shrink: usize,
    /// Leave out the rewritten copies of each program, which are nearly all of the linting.
    #[arg(long)]
    no_rewrites: bool,
    /// Print the programs and do nothing else.
    #[arg(long)]
    print: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let end = args.seed.checked_add(args.count).context("--seed is too large for --count")?;
    let plans = plans(args.seed..end);
    if args.print {
        for (seed, plan) in &plans {
            println!("// Seed {seed}\n{}", program(plan).text(Layout::Plain));
        }
        return Ok(());
    }
    let mut judge = Judge::new(project(), &folder())?;
    let rewrites: &[_] = if args.no_rewrites { &[] } else { &Rewrite::ALL };
    let trials = Trial::run(plans, rewrites, &mut judge)?;
    for trial in &trials {
        ensure!(
            !trial.verdict.is_faulty() || trial.program.has_faulty_action(),
            "seed {} is faulty by accident, which is a bug in the generator",
            trial.seed
        );
    }
    let figures = Figures(&trials);
    print!("{figures}");
    let passed = figures.meet_the_targets();

    let mut disagreements: Vec<(Trial, Problem)> = Vec::new();
    for trial in trials {
        let saved = |problem| disagreements.iter().filter(|(_, other)| *other == problem).count();
        if let Some(problem) = trial.problems().into_iter().find(|&it| saved(it) < args.shrink) {
            disagreements.push((trial, problem));
        }
    }
    shrink::shrink(&mut disagreements, rewrites, &mut judge)?;
    disagreements.sort_by_key(|(_, problem)| *problem);
    let cases = folder().join("cases");
    if !disagreements.is_empty() {
        println!("\nShrunk, in {}:", cases.display());
    }
    cases::save(&cases, &disagreements)?;
    ensure!(passed, "the lint misses its targets");
    Ok(())
}

fn folder() -> PathBuf {
    project().join("target/generated")
}

/// The plan of each seed. Some faulty actions turn out harmless, so more than half get one.
fn plans(seeds: Range<u64>) -> Vec<(u64, Plan)> {
    let plan = |seed| {
        let mut rng = Rng::with_seed(seed);
        let faulty = rng.u8(..5) < 3;
        loop {
            let plan = Plan::random(&mut rng, faulty);
            if write(&plan).is_some_and(|program| program.has_faulty_action() == faulty) {
                return (seed, plan);
            }
        }
    };
    seeds.into_par_iter().map(plan).collect()
}

fn program(plan: &Plan) -> Program {
    write(plan).expect("only plans that can be written are kept")
}

/// A program, with what the judge and the lint say of it.
struct Trial {
    seed: u64,
    plan: Plan,
    program: Program,
    verdict: Verdict,
    answer: Answer,
    rewritten: Vec<Rewritten>,
}

/// What the lint says on each side of a rewrite.
struct Rewritten {
    rewrite: Rewrite,
    before: Answer,
    after: Answer,
}

impl Rewritten {
    /// `plain` is the answer on the program as it was generated.
    fn lint(rewrite: Rewrite, plan: &Plan, plain: &Answer) -> Option<Rewritten> {
        let after = lint(&rewrite.apply(plan)?);
        let before = match rewrite.original() {
            Layout::Plain => plain.clone(),
            layout => lint(&program(plan).text(layout)),
        };
        Some(Rewritten { rewrite, before, after })
    }

    fn changes_verdict(&self) -> bool {
        self.before.verdict() != self.after.verdict()
    }

    fn differs_from_exhaustive(&self) -> bool {
        self.before.differs_from_exhaustive || self.after.differs_from_exhaustive
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Problem {
    Wrong(Mistake),
    /// The rewrite changes the lint's verdict.
    Unstable(Rewrite),
    /// `--exhaustive` changes a finding in the program, or else on one side of this rewrite.
    NotExhaustive(Option<Rewrite>),
}

impl Trial {
    fn run(plans: Vec<(u64, Plan)>, rewrites: &[Rewrite], judge: &mut Judge) -> Result<Vec<Trial>> {
        let texts: Vec<_> = plans.iter().map(|(_, plan)| program(plan).text(Layout::Plain)).collect();
        let verdicts = judge.judge(&texts)?;
        let trials = plans.into_par_iter().zip(texts).zip(verdicts);
        let trials = trials.map(|(((seed, plan), text), verdict)| {
            let answer = lint(&text);
            let rewritten = rewrites.iter().filter_map(|&rewrite| Rewritten::lint(rewrite, &plan, &answer)).collect();
            Trial { seed, program: program(&plan), verdict, answer, rewritten, plan }
        });
        Ok(trials.collect())
    }

    fn problems(&self) -> Vec<Problem> {
        let mut problems = Vec::from_iter(self.answer.mistake(self.verdict).map(Problem::Wrong));
        let unstable = self.rewritten.iter().filter(|it| it.changes_verdict());
        problems.extend(unstable.map(|it| Problem::Unstable(it.rewrite)));
        if self.answer.differs_from_exhaustive {
            problems.push(Problem::NotExhaustive(None));
        } else if let Some(rewritten) = self.rewritten.iter().find(|it| it.differs_from_exhaustive()) {
            problems.push(Problem::NotExhaustive(Some(rewritten.rewrite)));
        }
        problems
    }
}

/// The totals of a run.
struct Figures<'a>(&'a [Trial]);

impl Figures<'_> {
    fn count(&self, test: impl Fn(&Trial) -> bool) -> usize {
        self.0.iter().filter(|trial| test(trial)).count()
    }

    fn with(&self, problem: Problem) -> usize {
        self.count(|trial| trial.problems().contains(&problem))
    }

    fn faulty(&self) -> usize {
        self.count(|trial| trial.verdict.is_faulty())
    }

    fn not_exhaustive(&self) -> usize {
        self.count(|trial| trial.problems().iter().any(|problem| matches!(problem, Problem::NotExhaustive(_))))
    }

    /// No false alarm, 99% of the faults found, and nothing changed by a rewrite or by `--exhaustive`.
    fn meet_the_targets(&self) -> bool {
        self.with(Problem::Wrong(Mistake::FalseAlarm)) == 0
            && self.with(Problem::Wrong(Mistake::Miss)) * 100 <= self.faulty()
            && Rewrite::ALL.iter().all(|&rewrite| self.with(Problem::Unstable(rewrite)) == 0)
            && self.not_exhaustive() == 0
    }
}

impl fmt::Display for Figures<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut row = |name: &str, part: usize, whole: usize| {
            let share = 100.0 * part as f64 / whole.max(1) as f64;
            writeln!(f, "{name:<44}{part:>7} of {whole:<7}{share:>7.2}%")
        };
        let (all, faulty) = (self.0.len(), self.faulty());
        let missed = |trial: &Trial| trial.answer.mistake(trial.verdict) == Some(Mistake::Miss);
        row("faulty programs", faulty, all)?;
        row("correct, with a finding", self.with(Problem::Wrong(Mistake::FalseAlarm)), all - faulty)?;
        row("faulty, with the right certain finding", faulty - self.count(missed), faulty)?;
        for fault in Fault::ALL {
            let found = self.count(|trial| trial.verdict.shows(fault) && !missed(trial));
            row(&format!("  {fault}"), found, self.count(|trial| trial.verdict.shows(fault)))?;
        }
        row("found, with a wrong finding too", self.with(Problem::Wrong(Mistake::Surplus)), faulty)?;
        let several = self.count(|trial| trial.verdict.is_faulty() && trial.answer.findings.len() > 1);
        row("faulty, with more than one finding", several, faulty)?;
        row("not analysed in full", self.count(|trial| !trial.answer.skipped.is_empty()), all)?;
        for rewrite in Rewrite::ALL {
            let tried = self.count(|trial| trial.rewritten.iter().any(|it| it.rewrite == rewrite));
            row(&format!("another verdict when {rewrite}"), self.with(Problem::Unstable(rewrite)), tried)?;
        }
        row("other findings with --exhaustive", self.not_exhaustive(), all)?;
        let runs: u64 = self.0.iter().map(|trial| u64::from(trial.verdict.runs)).sum();
        writeln!(f, "The judge made {runs} runs.")
    }
}
