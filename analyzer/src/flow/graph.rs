//! Which summaries rest on which: the call graph as it was run.

use rustc_hash::FxHashSet;

use super::notes::Note;
use super::summaries::{Summaries, SummaryId};
use crate::base::files::Span;
use crate::base::symbol::Sym;
use crate::index::FnId;
use crate::ir::{BodyId, Written};

/// What a body or an entry point called while it ran.
#[derive(Default, PartialEq)]
pub(crate) struct Callees {
    /// Each with its place, unless the call was only a trial.
    pub(super) followed: Vec<(Option<Span>, SummaryId)>,
    /// The methods whose receiver's type was not known.
    pub(crate) unresolved: Vec<Sym>,
    /// The functions that were not followed, because they cost too much and concern nothing that is tracked.
    pub(super) skipped: Vec<FnId>,
    pub(super) notes: FxHashSet<(Written, Note)>,
}

impl Callees {
    /// The calls that were followed, and were no trials.
    pub(super) fn made(&self) -> impl Iterator<Item = (Span, SummaryId)> {
        self.followed.iter().filter_map(|&(span, id)| Some((span?, id)))
    }

    /// Sorts the calls by their summaries, and keeps each once.
    pub(super) fn tidy(&mut self) {
        self.followed.sort_unstable_by_key(|&(span, id)| (id, span.map(Span::offsets)));
        self.followed.dedup();
        self.followed.shrink_to_fit();
    }

    /// A copy without the trials, and with another summary in place of each.
    pub(super) fn made_with(&self, new: impl Fn(SummaryId) -> SummaryId) -> Callees {
        let mut calls = Callees {
            followed: self.made().map(|(span, id)| (Some(span), new(id))).collect(),
            unresolved: self.unresolved.clone(),
            skipped: self.skipped.clone(),
            notes: self.notes.clone(),
        };
        calls.tidy();
        calls
    }
}

/// The calls that some entry points lead to.
#[derive(Default)]
pub(crate) struct CallGraph {
    summaries: FxHashSet<SummaryId>,
    bodies: FxHashSet<BodyId>,
    unresolved: FxHashSet<Sym>,
    skipped: FxHashSet<FnId>,
}

impl CallGraph {
    pub(crate) fn add(&mut self, summaries: &Summaries, calls: &Callees) {
        let mut pending = self.add_direct(calls);
        while let Some(id) = pending.pop() {
            let summary = summaries.get(id);
            self.bodies.insert(summary.key.body);
            pending.extend(self.add_direct(&summary.calls));
        }
    }

    /// Gives the summaries that are new to the graph.
    fn add_direct(&mut self, calls: &Callees) -> Vec<SummaryId> {
        self.unresolved.extend(&calls.unresolved);
        self.skipped.extend(&calls.skipped);
        calls
            .followed
            .iter()
            .filter(|call| call.0.is_some() && self.summaries.insert(call.1))
            .map(|call| call.1)
            .collect()
    }

    pub(crate) fn reaches(&self, body: BodyId) -> bool {
        self.bodies.contains(&body)
    }

    pub(crate) fn bodies(&self) -> impl Iterator<Item = BodyId> {
        self.bodies.iter().copied()
    }

    pub(crate) fn skips(&self, function: FnId) -> bool {
        self.skipped.contains(&function)
    }

    pub(crate) fn is_unresolved(&self, method: Sym) -> bool {
        self.unresolved.contains(&method)
    }

    /// Every call: the caller, the place and the callee.
    pub(crate) fn calls(&self, summaries: &Summaries) -> Vec<(BodyId, Span, BodyId)> {
        let mut calls = Vec::new();
        for caller in self.summaries.iter().map(|&id| summaries.get(id)) {
            calls.extend(
                caller
                    .calls
                    .followed
                    .iter()
                    .filter_map(|&(span, id)| Some((caller.key.body, span?, summaries.get(id).key.body))),
            );
        }
        calls
    }
}
