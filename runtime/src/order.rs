//! The order in which entries that die together are finalised.

use crate::entry::Id;
use std::collections::{BTreeMap, BTreeSet};

/// One entry keeps another alive.
#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub(crate) from: Id,
    pub(crate) to: Id,
    /// Made by `keep_alive`, so `from` is finalised before `to` and before all that `to` keeps alive.
    pub(crate) is_parent: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    /// Finalise the entry, after its children.
    Enter(Id),
    /// Finalise the entry's children, and those of every entry that keeps it alive.
    Children(Id),
    Finalise(Id),
}

/// Keeps the order of `entries`, but moves each child ahead of its parent. Siblings keep the order of `edges`.
///
/// It does not recurse, since a chain of parents may have any length.
pub(crate) fn children_first(entries: impl DoubleEndedIterator<Item = Id>, edges: &[Edge]) -> Vec<Id> {
    let mut before = BTreeMap::<Id, Vec<Step>>::new();
    for edge in edges.iter().rev() {
        let step = if edge.is_parent { Step::Enter(edge.from) } else { Step::Children(edge.from) };
        before.entry(edge.to).or_default().push(step);
    }
    let mut pending: Vec<Step> = entries.rev().map(Step::Enter).collect();
    let (mut taken, mut order) = (BTreeSet::new(), Vec::new());
    while let Some(step) = pending.pop() {
        if !taken.insert(step) {
            continue;
        }
        match step {
            Step::Enter(id) => pending.extend([Step::Finalise(id), Step::Children(id)]),
            Step::Children(id) => pending.extend(before.remove(&id).unwrap_or_default()),
            Step::Finalise(id) => order.push(id),
        }
    }
    order
}
