//! Which summaries rest on which: the call graph as it was run, and what an edit makes stale.

use rustc_hash::FxHashSet;

use super::Memory;
use super::entry::Verdict;
use super::summary::SummaryId;
use crate::base::files::Span;
use crate::base::id::Id;
use crate::base::symbol::Sym;
use crate::index::FnId;
use crate::ir::{BodyId, Source};

/// What a body or an entry point called while it ran.
#[derive(Default)]
pub(super) struct Calls {
    /// Each with its place, unless the call was only a trial.
    pub(super) followed: Vec<(Option<Span>, SummaryId)>,
    /// The methods whose receiver's type was not known.
    pub(super) unresolved: Vec<Sym>,
    /// The functions that were not followed, because their arguments could make no difference.
    pub(super) passed_over: Vec<FnId>,
}

/// The calls that some entry points lead to.
#[derive(Default)]
pub(crate) struct CallGraph {
    summaries: FxHashSet<SummaryId>,
    bodies: FxHashSet<BodyId>,
    unresolved: FxHashSet<Sym>,
    passed_over: FxHashSet<FnId>,
}

impl CallGraph {
    pub(crate) fn add(&mut self, memory: &Memory, verdict: &Verdict) {
        let mut pending = vec![&verdict.calls];
        while let Some(calls) = pending.pop() {
            self.unresolved.extend(&calls.unresolved);
            self.passed_over.extend(&calls.passed_over);
            for &(_, id) in calls.followed.iter().filter(|call| call.0.is_some() && self.summaries.insert(call.1)) {
                self.bodies.insert(memory.summaries[id].body);
                pending.push(&memory.summaries[id].calls);
            }
        }
    }

    pub(crate) fn reaches(&self, body: BodyId) -> bool {
        self.bodies.contains(&body)
    }

    pub(crate) fn bodies(&self) -> impl Iterator<Item = BodyId> {
        self.bodies.iter().copied()
    }

    pub(crate) fn passes_over(&self, function: FnId) -> bool {
        self.passed_over.contains(&function)
    }

    pub(crate) fn is_unresolved(&self, method: Sym) -> bool {
        self.unresolved.contains(&method)
    }

    /// Every call: the caller, the place and the callee.
    pub(crate) fn calls<'a>(&'a self, memory: &'a Memory) -> impl Iterator<Item = (BodyId, Span, BodyId)> {
        let summaries = self.summaries.iter().map(|&id| &memory.summaries[id]);
        summaries.flat_map(move |caller| {
            caller
                .calls
                .followed
                .iter()
                .filter_map(move |&(span, id)| Some((caller.body, span?, memory.summaries[id].body)))
        })
    }
}

/// For each summary, whether it depends on a function that has changed.
pub(crate) struct Stale(Vec<bool>);

impl Verdict {
    pub(crate) fn rests_on(&self, stale: &Stale) -> bool {
        self.calls.followed.iter().any(|call| stale.0[call.1.index()])
    }

    /// Whether an edit to any function can change it. Any may be a constructor or a method that the
    /// starting states come from.
    pub(crate) fn rests_on_all(&self) -> bool {
        self.is_refined
    }
}

impl Memory {
    /// Forgets all that followed from the function's old body.
    pub(crate) fn forget(&mut self, function: FnId) -> Stale {
        self.bodies.forget(function);
        self.shapes.clear();
        self.forget_if(|source, calls| {
            matches!(source, Source::Function(id) | Source::Closure(id) if id == function)
                || calls.passed_over.contains(&function)
        })
    }

    /// Has calls enter these functions from now on, and forgets what passed over them.
    pub(crate) fn suspect(&mut self, functions: impl IntoIterator<Item = FnId>) -> Option<Stale> {
        let new: FxHashSet<_> = functions.into_iter().filter(|&id| self.suspects.insert(id)).collect();
        (!new.is_empty()).then(|| self.forget_if(|_, calls| calls.passed_over.iter().any(|id| new.contains(id))))
    }

    fn forget_if(&mut self, is_changed: impl Fn(Source, &Calls) -> bool) -> Stale {
        let mut stale = Vec::with_capacity(self.summaries.len());
        // A summary is finished after those that it uses, so one pass is enough.
        for (_, summary) in self.summaries.iter() {
            stale.push(
                is_changed(self.bodies.source(summary.body), &summary.calls)
                    || summary.calls.followed.iter().any(|call| stale[call.1.index()]),
            );
        }
        self.known.retain(|_, id| !stale[id.index()]);
        Stale(stale)
    }
}
