//! The figures of a run, and the files of its failures.

use std::collections::BTreeMap;
use std::fmt::{self, Write as _};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::trial::{Case, Failure, Mistake, Trial, write_package};
use crate::corpus::linter::Confidence;

/// The rows of the tally that are printed. The file has them all.
const WORST_FORMS: usize = 20;

#[derive(Default)]
pub(super) struct Figures {
    programs: usize,
    /// The programs with any failure.
    failed: usize,
    false_alarms: usize,
    skips: usize,
    misses: usize,
    planted: usize,
    certain: usize,
}

impl Figures {
    pub(super) fn of(trials: &[Trial]) -> Figures {
        let mut figures = Figures::default();
        for trial in trials {
            figures.add(trial);
        }
        figures
    }

    fn add(&mut self, trial: &Trial) {
        self.programs += 1;
        self.failed += usize::from(!trial.failures.is_empty());
        self.planted += trial.case.plants.len();
        self.certain += trial.found.iter().filter(|&&it| it == Confidence::Certain).count();
        for failure in &trial.failures {
            match failure.mistake {
                Mistake::FalseAlarm => self.false_alarms += 1,
                Mistake::Skip => self.skips += 1,
                Mistake::Miss => self.misses += 1,
            }
        }
    }

    /// No finding and no skip in a clean program, and 99% of the planted uses found.
    pub(super) fn meet_the_targets(&self) -> bool {
        self.false_alarms == 0 && self.skips == 0 && self.misses * 100 <= self.planted
    }
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut row = |name: &str, part: usize, whole: usize| {
            let share = 100.0 * part as f64 / whole.max(1) as f64;
            writeln!(f, "{name:<44}{part:>7} of {whole:<7}{share:>7.2}%")
        };
        row("clean, with a finding", self.false_alarms, self.programs)?;
        row("clean, with only a skip or a crash", self.skips, self.programs)?;
        row("planted uses found", self.planted - self.misses, self.planted)?;
        row("  as certain", self.certain, self.planted)?;
        row("planted uses missed", self.misses, self.planted)
    }
}

/// Writes the figures of the programs that have each form, the worst first, and prints the top.
pub(super) fn tally(file: &Path, trials: &[Trial]) -> Result<()> {
    let mut forms: BTreeMap<_, Figures> = BTreeMap::new();
    for trial in trials {
        for name in trial.case.program.form_names() {
            forms.entry(name).or_default().add(trial);
        }
    }
    let mut forms = Vec::from_iter(forms);
    // The extra program puts 9 failures of 10 ahead of 1 of 1.
    let share = |it: &Figures| it.failed as f64 / (it.programs + 1) as f64;
    forms.sort_by(|(_, one), (_, other)| share(other).total_cmp(&share(one)));
    let mut table = format!("{:<42}{:>9}{:>14}{:>7}{:>8}\n", "form", "programs", "false alarms", "skips", "misses");
    for (name, it) in &forms {
        writeln!(table, "{name:<42}{:>9}{:>14}{:>7}{:>8}", it.programs, it.false_alarms, it.skips, it.misses)?;
    }
    fs::write(file, &table).with_context(|| format!("cannot write {}", file.display()))?;
    let failing = forms.iter().filter(|(_, it)| it.failed > 0).count();
    println!("\n{failing} of {} forms are in a program that fails. The tally is in {}", forms.len(), file.display());
    if failing > 0 {
        table.lines().take(1 + failing.min(WORST_FORMS)).for_each(|line| println!("{line}"));
    }
    Ok(())
}

/// Replaces `folder` with a package for each failure, and lists those that have the same forms together.
pub(super) fn save(folder: &Path, failures: &[(Case, Failure)], listed: usize) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder).with_context(|| format!("cannot remove {}", folder.display()))?;
    }
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (index, (case, failure)) in failures.iter().enumerate() {
        let name = format!("{}-{}", failure.mistake.name(), case.name);
        let forms = Vec::from_iter(case.program.form_names()).join(" ");
        let mut notes = format!("\n// Edition {}. Forms: {forms}\n// The lint says:\n", failure.source.edition.year());
        for line in &failure.answer {
            writeln!(notes, "//   {line}")?;
        }
        if failure.answer.is_empty() {
            notes += "//   nothing\n";
        }
        write_package(&folder.join(&name), &failure.source, &notes)?;
        if index < listed {
            groups.entry((failure.mistake, forms)).or_default().push(name);
        }
    }
    if !failures.is_empty() {
        println!("\n{} failures are in {}, each as NAME/src/lib.rs", failures.len(), folder.display());
    }
    for ((_, forms), names) in groups {
        println!("{}  [{forms}]", names.join(" "));
    }
    Ok(())
}
