//! Saves programs as labelled cases, with the C library that they need.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::judge::Verdict;
use super::library;
use super::lint::Mistake;
use super::plan::Plan;
use super::template::{FAULT_MARK, Family};
use super::trial::{Problem, Rewritten, Trial};
use super::write::{Layout, Program, REPEAT_MARK, program};

/// Saves each program under its seed, in a folder of its own with all that `finalint check` needs there.
pub(super) fn keep(folder: &Path, plans: &[(u64, Plan)], verdicts: &[Verdict]) -> Result<()> {
    for ((seed, plan), &verdict) in plans.iter().zip(verdicts) {
        let folder = folder.join(seed.to_string());
        save_c_library(&folder)?;
        save_program(&folder, "main", &program(plan), verdict, &format!("Running it shows {}.", faults(verdict)))?;
    }
    Ok(())
}

/// Writes a line on each disagreement to `disagreements.txt`.
pub(super) fn list_disagreements(folder: &Path, trials: &[Trial]) -> Result<()> {
    let mut lines = String::new();
    for trial in trials {
        let settings = trial.program.templates.iter().filter(|origin| origin.family != Family::Actions);
        let settings = settings.map(ToString::to_string).collect::<Vec<_>>().join(" ");
        for problem in trial.problems() {
            lines += &format!("{} [{settings}] {}\n", stem(trial, problem), story(trial, problem));
        }
    }
    save_file(folder, "disagreements.txt", &lines)
}

/// Replaces `folder` with a case for each trial, and prints a line on each.
pub(super) fn save(folder: &Path, trials: &[(Trial, Problem)]) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder).with_context(|| format!("cannot empty {}", folder.display()))?;
    }
    save_c_library(folder)?;
    save_file(folder, "opaque.c", &library::opaque_source())?;
    for (trial, problem) in trials {
        let (stem, story) = (stem(trial, *problem), story(trial, *problem));
        if let Problem::Unstable(rewrite) | Problem::NotExhaustive(Some(rewrite)) = problem {
            save_file(folder, &format!("{stem}.before.txt"), &trial.program.text(rewrite.original()))?;
            save_file(folder, &format!("{stem}.after.txt"), &rewrite.text(&trial.plan).unwrap_or_default())?;
        }
        let label = if trial.verdict.is_faulty() { "bad" } else { "good" };
        save_program(folder, &format!("{stem}.{label}"), &trial.program, trial.verdict, &story)?;
        println!("{stem}.{label}.rs: {story}");
    }
    Ok(())
}

fn save_file(folder: &Path, name: &str, text: &str) -> Result<()> {
    let path = folder.join(name);
    fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))
}

/// Makes `folder`, with what the lint may know of the C library.
fn save_c_library(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    save_file(folder, "bodies.c", library::BODIES)?;
    save_file(folder, "finalint.toml", library::CONTRACTS)
}

fn save_program(folder: &Path, stem: &str, program: &Program, verdict: Verdict, story: &str) -> Result<()> {
    if let Some(caller) = program.caller() {
        save_file(folder, &format!("{stem}.caller.txt"), &caller)?;
    }
    save_file(folder, &format!("{stem}.rs"), &format!("//! {story}\n{}", labelled(program, verdict)))
}

fn stem(trial: &Trial, problem: Problem) -> String {
    match problem {
        Problem::Wrong(Mistake::FalseAlarm) => format!("false_alarm_{}", trial.seed),
        Problem::Wrong(Mistake::Miss) => format!("miss_{}", trial.seed),
        Problem::Wrong(Mistake::Surplus) => format!("surplus_{}", trial.seed),
        Problem::Unstable(rewrite) => format!("{rewrite}_{}", trial.seed),
        Problem::NotExhaustive(_) => format!("exhaustive_{}", trial.seed),
    }
}

fn faults(verdict: Verdict) -> String {
    let faults: Vec<_> = verdict.faults().iter().map(ToString::to_string).collect();
    if faults.is_empty() { "no fault".to_owned() } else { faults.join(", ") }
}

fn story(trial: &Trial, problem: Problem) -> String {
    let rewritten = trial.rewritten.iter().find(|it| problem == Problem::Unstable(it.rewrite));
    let reported = match (problem, rewritten) {
        (_, Some(Rewritten { rewrite, before, after })) => format!("{before}, and once {rewrite} {after}"),
        (Problem::NotExhaustive(None), _) => "other findings with `--exhaustive`".to_owned(),
        (Problem::NotExhaustive(Some(rewrite)), _) => format!("other findings with `--exhaustive` once {rewrite}"),
        _ => trial.answer.to_string(),
    };
    format!("Running it shows {}. The lint reported {reported}.", faults(trial.verdict))
}

/// The program, with a marker at the end of each line that a finding should point at.
fn labelled(program: &Program, verdict: Verdict) -> String {
    let mut text = String::new();
    for line in program.marked_text(Layout::Plain).lines() {
        text += &line.replace(&format!("{FAULT_MARK} "), "").replace(&format!("{REPEAT_MARK} "), "");
        if line.contains(FAULT_MARK) && verdict.is_faulty() {
            text += " //~ FAULT";
        } else if line.contains(REPEAT_MARK) {
            text += " //~? repeated-finaliser";
        }
        text.push('\n');
    }
    text
}
