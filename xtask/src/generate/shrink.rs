//! Cuts a program down for as long as the lint stays wrong about it in the same way.

use std::collections::BTreeSet;

use anyhow::Result;
use rayon::prelude::*;

use super::judge::Judge;
use super::lint::{Linter, Mistake};
use super::plan::{Condition, Node, Op, Plan, Shape, Style};
use super::trial::{Problem, Rewritten, Trial};
use super::write::{Layout, runnable, write};

/// Shrinks the trials side by side, so that each round compiles one batch.
pub(super) fn shrink(trials: &mut [(Trial, Problem)], linter: &Linter, judge: &mut Judge) -> Result<()> {
    let mut tried = vec![BTreeSet::new(); trials.len()];
    loop {
        let proposals = trials.par_iter().zip(&mut tried).enumerate();
        let proposals: Vec<_> = proposals
            .filter_map(|(index, ((trial, problem), tried))| Some((index, propose(trial, *problem, linter, tried)?)))
            .collect();
        if proposals.is_empty() {
            return Ok(());
        }
        let verdicts = judge.judge(&Vec::from_iter(proposals.iter().map(|(_, plan)| runnable(plan))))?;
        for ((index, plan), verdict) in proposals.into_iter().zip(verdicts) {
            let (trial, problem) = &mut trials[index];
            let smaller = Trial::new(trial.seed, plan, verdict, linter, problem.rigour());
            if smaller.problems().contains(problem) {
                *trial = smaller;
            }
        }
    }
}

/// A smaller plan that would have the same problem if it ran as `trial` did. Compiling is slow, so
/// this takes many steps on that assumption, unless they have led to a dead end before.
fn propose(trial: &Trial, problem: Problem, linter: &Linter, tried: &mut BTreeSet<String>) -> Option<Plan> {
    let lint = |text: &str| linter.lint(text, problem.rigour());
    let step = |plan: &Plan, tried: &mut BTreeSet<String>| {
        let size = measure(plan)?.0;
        let mut smaller: Vec<_> = (simplifications(plan).into_iter())
            .filter_map(|plan| Some((measure(&plan)?, plan)))
            .filter(|((smaller, text), _)| *smaller < size && !tried.contains(text))
            .collect();
        smaller.sort_by_key(|((size, _), _)| *size);
        smaller.into_iter().find_map(|((_, text), plan)| {
            let keeps = match problem {
                Problem::Wrong(mistake) => {
                    (mistake == Mistake::FalseAlarm || write(&plan)?.has_faulty_action())
                        && lint(&text).mistake(trial.verdict) == Some(mistake)
                }
                Problem::Unstable(rewrite) => Rewritten::lint(linter, rewrite, &plan, &lint(&text))?.changes_verdict(),
                Problem::NotExhaustive(None) => lint(&text).differs_from_exhaustive,
                Problem::NotExhaustive(Some(rewrite)) => {
                    Rewritten::lint(linter, rewrite, &plan, &lint(&text))?.differs_from_exhaustive()
                }
            };
            if !keeps {
                tried.insert(text);
            }
            keeps.then_some(plan)
        })
    };
    let first = step(&trial.plan, tried)?;
    let mut last = first.clone();
    while let Some(next) = step(&last, &mut BTreeSet::new()) {
        last = next;
    }
    // Each proposal is made once, which is what ends the search.
    [last, first].into_iter().find(|plan| measure(plan).is_some_and(|(_, text)| tried.insert(text)))
}

fn measure(plan: &Plan) -> Option<(usize, String)> {
    let text = write(plan)?.text(Layout::Plain);
    Some((text.lines().map(|line| line.trim().len()).sum(), text))
}

/// Every plan that is one simplification away.
fn simplifications(plan: &Plan) -> Vec<Plan> {
    let edits: [fn(&mut Vec<Node>, usize); 5] = [
        |nodes, index| drop(nodes.remove(index)),
        |nodes, index| {
            let body = std::mem::take(&mut nodes[index].body);
            nodes.splice(index..=index, body);
        },
        |nodes, index| nodes[index].style = Style::default(),
        |nodes, index| match &mut nodes[index].op {
            Op::If(test, _) | Op::Exit(test) => simplify(test),
            Op::Act(action) => action.conditions.iter_mut().for_each(simplify),
            _ => {}
        },
        |nodes, index| match &mut nodes[index].op {
            &mut Op::Keep(owner, kind, _) => nodes[index].op = Op::Own(owner, kind),
            Op::Act(action) => action.callee = None,
            _ => {}
        },
    ];
    let mut plans = vec![Plan { style: Style::default(), ..plan.clone() }];
    for (block, length) in plan.block_lengths().into_iter().enumerate() {
        for index in 0..length {
            plans.extend(edits.iter().filter_map(|edit| plan.edited(block, |nodes| edit(nodes, index))));
        }
    }
    for kind in 0..plan.kinds.len() {
        let mut changed = [(); 4].map(|()| plan.clone());
        changed[0].kinds[kind].style = Style::default();
        changed[1].kinds[kind].counted = false;
        changed[2].kinds[kind].shape = Shape::Tuple;
        changed[3].kinds[kind].callee = None;
        plans.extend(changed);
    }
    plans
}

fn simplify(test: &mut Condition) {
    if let Condition::And(left, _) | Condition::Or(left, _) = *test {
        *test = Condition::Is(left);
    }
}
