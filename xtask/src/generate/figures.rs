//! Adds up the trials, and says whether the lint meets its targets.

use std::cmp::Reverse;
use std::fmt;

use super::judge::Fault;
use super::lint::{Mistake, Rigour};
use super::rewrite::Rewrite;
use super::template::{Family, TEMPLATES};
use super::trial::{Problem, Trial};

/// How many of the settings that the lint does worst in are listed.
const WORST: usize = 40;

/// The least share of the faults that must be found, in percent.
const LEAST_FOUND: usize = 99;

/// The same in programs about lifecycles. It is lower, since a leak with no evidence is left alone by design.
const LEAST_FOUND_IN_LIFECYCLES: usize = 80;

/// The totals of a run.
pub(super) struct Figures<'a>(pub(super) &'a [Trial]);

impl Figures<'_> {
    fn count(&self, test: impl Fn(&Trial) -> bool) -> usize {
        self.0.iter().filter(|trial| test(trial)).count()
    }

    pub(super) fn with(&self, problem: Problem) -> usize {
        self.count(|trial| trial.problems().contains(&problem))
    }

    fn faulty(&self) -> usize {
        self.count(|trial| trial.verdict.is_faulty())
    }

    pub(super) fn score(&self, test: impl Fn(&Trial) -> bool) -> Score {
        let mut score = Score::default();
        for trial in self.0.iter().filter(|trial| test(trial)) {
            score.correct += usize::from(trial.is_correct());
            score.false_alarms += usize::from(trial.mistake() == Some(Mistake::FalseAlarm));
            score.faulty += usize::from(trial.verdict.is_faulty());
            score.missed += usize::from(trial.mistake() == Some(Mistake::Miss));
        }
        score
    }

    /// A score for each family, and for the worst settings. A program counts for all that it has.
    fn write_settings(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_straight = |trial: &Trial| !Family::SETTINGS.iter().any(|&family| trial.program.has(family));
        writeln!(f, "{:<22}{}", "straight code", self.score(is_straight))?;
        for &family in Family::SETTINGS {
            writeln!(f, "{:<22}{}", family.to_string(), self.score(|trial| trial.program.has(family)))?;
        }
        writeln!(f, "{:<22}{}", "either of those two", self.score(Trial::is_about_lifecycles))?;
        writeln!(f, "{:<22}{}", "neither", self.score(|trial| !trial.is_about_lifecycles()))?;
        let settings = TEMPLATES.iter().filter(|template| template.origin.family != Family::Actions);
        let mut scores: Vec<_> =
            settings.map(|it| (it, self.score(|trial| trial.program.templates.contains(&it.origin)))).collect();
        scores.retain(|(_, score)| score.false_alarms + score.missed > 0);
        scores.sort_by_key(|(_, score)| Reverse(score.wrongness()));
        if !scores.is_empty() {
            writeln!(f, "\nThe settings with the largest share of wrong answers:")?;
        }
        for (template, score) in scores.iter().take(WORST) {
            writeln!(f, "{:<22}{score} {:.100}", template.origin.to_string(), template.text)?;
        }
        Ok(())
    }

    fn not_exhaustive(&self) -> usize {
        self.count(|trial| trial.problems().iter().any(|problem| matches!(problem, Problem::NotExhaustive(_))))
    }

    /// No false alarm, enough of the faults found, and nothing changed by a rewrite or by `--exhaustive`.
    pub(super) fn meet_the_targets(&self) -> bool {
        self.with(Problem::Wrong(Mistake::FalseAlarm)) == 0
            && self.score(|trial| !trial.is_about_lifecycles()).finds(LEAST_FOUND)
            && self.score(Trial::is_about_lifecycles).finds(LEAST_FOUND_IN_LIFECYCLES)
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
        let missed = |trial: &Trial| trial.mistake() == Some(Mistake::Miss);
        row("faulty programs", faulty, all)?;
        row("libraries that count neither way", self.count(Trial::is_undecided), all)?;
        row("correct, with a finding", self.with(Problem::Wrong(Mistake::FalseAlarm)), self.count(Trial::is_correct))?;
        row("faulty, with the right finding", faulty - self.count(missed), faulty)?;
        row("  which is certain", self.count(|trial| trial.answer.is_certain_of(trial.verdict)), faulty)?;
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
        let thorough = self.count(|trial| trial.rigour == Rigour::Thorough);
        row("other findings with --exhaustive", self.not_exhaustive(), thorough)?;
        let runs: u64 = self.0.iter().map(|trial| u64::from(trial.verdict.runs)).sum();
        writeln!(f, "The judge made {runs} runs.\n")?;
        self.write_settings(f)
    }
}

/// How the lint did on some of the programs.
#[derive(Default)]
pub(super) struct Score {
    pub(super) correct: usize,
    pub(super) false_alarms: usize,
    pub(super) faulty: usize,
    pub(super) missed: usize,
}

impl Score {
    fn finds(&self, percent: usize) -> bool {
        (self.faulty - self.missed) * 100 >= percent * self.faulty
    }

    /// The share of wrong answers, in thousandths. A program is added, so that one of one does not come first.
    fn wrongness(&self) -> usize {
        1000 * (self.false_alarms + self.missed) / (self.correct + self.faulty + 1)
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Score { correct, false_alarms, faulty, missed } = self;
        write!(f, "missed {missed:>4} of {faulty:<5} false alarms {false_alarms:>4} of {correct:<5}")
    }
}
