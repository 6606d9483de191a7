//! Saves disagreements as labelled cases, with the library that they need.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::lint::Mistake;
use super::plan::FAULT_MARK;
use super::write::{Layout, REPEAT_MARK};
use super::{Problem, Rewritten, Trial, library};

/// Replaces `folder` with a case for each trial, and prints a line on each.
pub(super) fn save(folder: &Path, trials: &[(Trial, Problem)]) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder).with_context(|| format!("cannot empty {}", folder.display()))?;
    }
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let save = |name: &str, text: &str| {
        let path = folder.join(name);
        fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))
    };
    save("bodies.c", library::BODIES)?;
    save("opaque.c", &library::opaque_source())?;
    save("finalint.toml", library::CONTRACTS)?;
    for (trial, problem) in trials {
        let label = if trial.verdict.is_faulty() { "bad" } else { "good" };
        let stem = match problem {
            Problem::Wrong(Mistake::FalseAlarm) => format!("false_alarm_{}", trial.seed),
            Problem::Wrong(Mistake::Miss) => format!("miss_{}", trial.seed),
            Problem::Wrong(Mistake::Surplus) => format!("surplus_{}", trial.seed),
            Problem::Unstable(rewrite) => format!("{rewrite}_{}", trial.seed),
            Problem::NotExhaustive(_) => format!("exhaustive_{}", trial.seed),
        };
        if let Problem::Unstable(rewrite) | Problem::NotExhaustive(Some(rewrite)) = problem {
            save(&format!("{stem}.before.txt"), &trial.program.text(rewrite.original()))?;
            save(&format!("{stem}.after.txt"), &rewrite.apply(&trial.plan).unwrap_or_default())?;
        }
        let (name, story) = (format!("{stem}.{label}.rs"), story(trial, *problem));
        save(&name, &format!("//! {story}\n{}", labelled(trial)))?;
        println!("{name}: {story}");
    }
    Ok(())
}

fn story(trial: &Trial, problem: Problem) -> String {
    let faults: Vec<_> = trial.verdict.faults().iter().map(ToString::to_string).collect();
    let faults = if faults.is_empty() { "no fault".to_owned() } else { faults.join(", ") };
    let rewritten = trial.rewritten.iter().find(|it| problem == Problem::Unstable(it.rewrite));
    let reported = match (problem, rewritten) {
        (_, Some(Rewritten { rewrite, before, after })) => format!("{before}, and once {rewrite} {after}"),
        (Problem::NotExhaustive(None), _) => "other findings with `--exhaustive`".to_owned(),
        (Problem::NotExhaustive(Some(rewrite)), _) => format!("other findings with `--exhaustive` once {rewrite}"),
        _ => trial.answer.to_string(),
    };
    format!("Running it shows {faults}. The lint reported {reported}.")
}

/// The program, with a marker at the end of each line that a finding should point at.
fn labelled(trial: &Trial) -> String {
    let mut text = String::new();
    for line in trial.program.marked_text(Layout::Plain).lines() {
        text += &line.replace(&format!("{FAULT_MARK} "), "").replace(&format!("{REPEAT_MARK} "), "");
        if line.contains(FAULT_MARK) && trial.verdict.is_faulty() {
            text += " //~ FAULT";
        } else if line.contains(REPEAT_MARK) {
            text += " //~? repeated-finaliser";
        }
        text.push('\n');
    }
    text
}
