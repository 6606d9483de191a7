//! Holds what the lint says of one program against what running it showed.

use rayon::prelude::*;

use super::judge::Verdict;
use super::lint::{Answer, Linter, Mistake, Rigour};
use super::plan::Plan;
use super::rewrite::Rewrite;
use super::template::Family;
use super::write::{Layout, Program, program};

/// A program, with what the judge and the lint say of it.
pub(super) struct Trial {
    pub(super) seed: u64,
    pub(super) plan: Plan,
    pub(super) program: Program,
    pub(super) verdict: Verdict,
    pub(super) rigour: Rigour,
    pub(super) answer: Answer,
    pub(super) rewritten: Vec<Rewritten>,
}

/// What the lint says on each side of a rewrite.
pub(super) struct Rewritten {
    pub(super) rewrite: Rewrite,
    pub(super) before: Answer,
    pub(super) after: Answer,
}

impl Rewritten {
    /// `plain` is the answer on the program as it was generated.
    pub(super) fn lint(linter: &Linter, rewrite: Rewrite, plan: &Plan, plain: &Answer) -> Option<Rewritten> {
        let after = linter.lint(&rewrite.text(plan)?, Rigour::Thorough);
        let before = match rewrite.original() {
            Layout::Plain => plain.clone(),
            layout => linter.lint(&program(plan).text(layout), Rigour::Thorough),
        };
        Some(Rewritten { rewrite, before, after })
    }

    pub(super) fn changes_verdict(&self) -> bool {
        self.before.verdict() != self.after.verdict()
    }

    pub(super) fn differs_from_exhaustive(&self) -> bool {
        self.before.differs_from_exhaustive || self.after.differs_from_exhaustive
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Problem {
    Wrong(Mistake),
    /// The rewrite changes the lint's verdict.
    Unstable(Rewrite),
    /// `--exhaustive` changes a finding in the program, or else on one side of this rewrite.
    NotExhaustive(Option<Rewrite>),
}

impl Problem {
    /// How much linting shows it.
    pub(super) fn rigour(self) -> Rigour {
        if matches!(self, Problem::Wrong(_)) { Rigour::Once } else { Rigour::Thorough }
    }
}

impl Trial {
    pub(super) fn new(seed: u64, plan: Plan, verdict: Verdict, linter: &Linter, rigour: Rigour) -> Trial {
        let program = program(&plan);
        let answer = linter.lint(&program.text(Layout::Plain), rigour);
        let rewrites: &[_] = if rigour == Rigour::Thorough { &Rewrite::ALL } else { &[] };
        let rewritten = rewrites.iter().filter_map(|&it| Rewritten::lint(linter, it, &plan, &answer)).collect();
        Trial { seed, plan, program, verdict, rigour, answer, rewritten }
    }

    /// The first `thorough` programs are linted thoroughly.
    pub(super) fn all(plans: Vec<(u64, Plan)>, verdicts: Vec<Verdict>, linter: &Linter, thorough: usize) -> Vec<Trial> {
        // One program a task, or else one thread would get all the thorough ones.
        let trials = plans.into_par_iter().zip(verdicts).enumerate().with_max_len(1);
        let rigour = |index| if index < thorough { Rigour::Thorough } else { Rigour::Once };
        trials.map(|(index, ((seed, plan), verdict))| Trial::new(seed, plan, verdict, linter, rigour(index))).collect()
    }

    /// A library whose faulty action did no harm. Another caller might make it do some, so it is not
    /// known to be correct, and counts neither way.
    pub(super) fn is_undecided(&self) -> bool {
        self.plan.is_library() && self.program.has_faulty_action() && !self.verdict.is_faulty()
    }

    /// Whether it has a template of the families that were written for the rules that warn.
    pub(super) fn is_about_lifecycles(&self) -> bool {
        self.program.has(Family::Lifecycles) || self.program.has(Family::Loans)
    }

    pub(super) fn is_correct(&self) -> bool {
        !self.verdict.is_faulty() && !self.is_undecided()
    }

    pub(super) fn mistake(&self) -> Option<Mistake> {
        if self.is_undecided() { None } else { self.answer.mistake(self.verdict) }
    }

    pub(super) fn problems(&self) -> Vec<Problem> {
        let mut problems = Vec::from_iter(self.mistake().map(Problem::Wrong));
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
