//! Makes a program smaller for as long as the lint makes the same sort of mistake on it.

use std::collections::BTreeSet;

use anyhow::Result;
use rayon::prelude::*;

use super::form::Sort;
use super::judge::Judge;
use super::program::{Owner, Program};
use super::tree::{Plan, Tree};
use super::trial::{Case, Failure};
use crate::corpus::linter::Linter;

/// How many candidates of each failure are compiled together. Those after the first that fails are wasted.
const WINDOW: usize = 5;

/// Shrinks all the failures in step, so that their candidates share calls of rustc.
pub(super) fn shrink(failures: &mut [(Case, Failure)], judge: &mut Judge, linter: &Linter) -> Result<()> {
    let mut queues: Vec<_> = failures.iter().map(|(case, _)| candidates(&case.program)).collect();
    while queues.iter().any(|queue| !queue.is_empty()) {
        let windows: Vec<Vec<_>> =
            queues.iter_mut().map(|queue| queue.drain(..WINDOW.min(queue.len())).collect()).collect();
        let sources: Vec<_> = windows.iter().flatten().map(Program::probed).collect();
        let mut verdicts = judge.judge(&sources)?.into_iter();
        let windows: Vec<Vec<_>> =
            windows.into_iter().map(|window| window.into_iter().zip(verdicts.by_ref()).collect()).collect();
        failures.par_iter_mut().zip(&mut queues).zip(windows).try_for_each(|(((case, failure), queue), window)| {
            for (program, verdict) in window {
                let Ok(record) = verdict else { continue };
                let smaller = Case::new(case.name.clone(), program, record)?;
                if let Some(again) = smaller.failure(failure.mistake, linter)? {
                    *queue = candidates(&smaller.program);
                    (*case, *failure) = (smaller, again);
                    break;
                }
            }
            anyhow::Ok(())
        })?;
    }
    Ok(())
}

/// Simpler programs, the smallest first.
fn candidates(program: &Program) -> Vec<Program> {
    let plan = &program.plan;
    let mut bodies = cuts(&plan.body);
    for tree in descendants(&plan.body) {
        if let Tree::Form { form, generic, .. } = *tree {
            let alone = [Tree::of(form, Sort::Buf), Tree::of(form, generic), tree.clone()];
            bodies.extend(alone.map(Tree::into_statement));
        }
    }
    let mut plans: Vec<_> = bodies.into_iter().map(|body| Plan { body, ..*plan }).collect();
    plans.push(Plan { owner: Owner::Named, ..plan.clone() });

    let cost = |it: &Program| (it.forms.len(), it.size(), it.plan.owner != Owner::Named);
    let mut seen = BTreeSet::new();
    let mut programs: Vec<_> = plans.into_iter().map(Plan::expand).collect();
    programs.retain(|it| it.slots > 0 && cost(it) < cost(program) && seen.insert((it.body.clone(), it.items.clone())));
    programs.sort_by_key(cost);
    programs
}

/// The tree and all that is under it.
fn descendants(tree: &Tree) -> Vec<&Tree> {
    [tree].into_iter().chain(tree.children().iter().flat_map(descendants)).collect()
}

/// The tree with one of its nodes removed, replaced by a node under it, or made to hold a plain `Buf`.
fn cuts(tree: &Tree) -> Vec<Tree> {
    let Tree::Form { form, generic, children } = tree else { return vec![Tree::Least] };
    let sort = form.gives.sort(*generic);
    let mut trees = vec![Tree::Least, Tree::Form { form, generic: Sort::Buf, children: children.clone() }];
    for under in children.iter().flat_map(descendants) {
        if matches!(under, Tree::Variable) || matches!(under, Tree::Form { form, .. } if form.can_give(sort)) {
            trees.push(under.clone());
        }
    }
    for (index, child) in children.iter().enumerate() {
        for cut in cuts(child) {
            let mut children = children.clone();
            children[index] = cut;
            trees.push(Tree::Form { form, generic: *generic, children });
        }
    }
    trees
}
