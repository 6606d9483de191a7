//! Saves disagreements as labelled cases, with the library that they need.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::lint::Mistake;
use super::plan::FAULT_MARK;
use super::write::{Layout, REPEAT_MARK};
use super::{Problem, Trial, library};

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
            Problem::Unstable(rewrite) => {
                let stem = format!("{rewrite}_{}", trial.seed);
                let after = rewrite.apply(&trial.plan).unwrap_or_default();
                save(&format!("{stem}.after.txt"), &after)?;
                stem
            }
        };
        let (name, story) = (format!("{stem}.{label}.rs"), story(trial, *problem));
        save(&name, &format!("//! {story}\n{}", labelled(trial)))?;
        println!("{name}: {story}");
    }
    Ok(())
}

fn story(trial: &Trial, problem: Problem) -> String {
    let faults: Vec<_> = trial.verdict.faults().iter().map(ToString::to_string).collect();
    let faults = if faults.is_empty() { "no fault".to_owned() } else { faults.join(", ") };
    let mut story = format!("Running it shows {faults}. The lint reported {}", trial.answer);
    for (rewrite, answer) in &trial.rewritten {
        if problem == Problem::Unstable(*rewrite) {
            story += &format!(", and once {rewrite} {answer}");
        }
    }
    story + "."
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
