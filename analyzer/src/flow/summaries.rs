//! What a body does to the part of the heap that its arguments reach, kept from one query to the next.
//!
//! A summary is a function of its [`Key`] and of `recursion`. Both are compared in full, so using a
//! cached one is the same as computing it again.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::context::Frame;
use super::event::Fault;
use super::graph::Callees;
use super::stack::Stack;
use super::strategy::Mode;
use crate::base::files::Span;
use crate::base::id::{Id, Table, ids};
use crate::base::limits::Refusal;
use crate::domain::{Detail, State};
use crate::index::FnId;
use crate::ir::BodyId;
use crate::lower::Lowered;

ids!(SummaryId);

pub(crate) struct Key {
    pub(crate) body: BodyId,
    pub(crate) mode: Mode,
    /// Whether the body is run on a budget and a stack of its own.
    pub(crate) is_attempt: bool,
    pub(crate) entry: State,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Cost {
    pub(crate) own: u64,
    /// An upper bound: a summary that is reached in two ways counts twice.
    pub(crate) with_callees: u64,
    /// The longest chain of calls, this one included.
    pub(crate) height: usize,
}

pub(crate) struct Summary {
    pub(crate) key: Key,
    /// The bodies that it or its callees looked for on the stack, and how often each was there when it began.
    pub(crate) consulted: RoaringBitmap,
    pub(crate) recursion: Vec<(BodyId, u32)>,
    /// Whether it or its callees asked for the mode's `opening`. If not, it holds for any.
    consults_opening: bool,
    pub(crate) calls: Callees,
    /// Their first objects are the inputs, in their final condition.
    pub(crate) outcomes: Vec<State>,
    pub(crate) faults: Vec<Fault>,
    pub(crate) gaps: Vec<(Span, Refusal)>,
    pub(crate) is_pruned: bool,
    /// It ran out of steps. It then has no outcomes, and the faults that it had met by then.
    pub(crate) is_over_budget: bool,
    /// It met an owner of which it has only a slice, and stopped. Nothing that it found counts.
    pub(crate) needs_whole_inputs: bool,
    pub(crate) cost: Cost,
}

/// A body, and the fingerprint of its entry state.
type Slot = (BodyId, u64);

#[derive(Default)]
pub(crate) struct Summaries {
    all: RefCell<Table<SummaryId, Rc<Summary>>>,
    /// Those that are up to date.
    current: RefCell<FxHashMap<Slot, SmallVec<[SummaryId; 2]>>>,
    /// The size of the states that have been added since the last eviction.
    size: Cell<usize>,
}

impl Key {
    fn slot(&self) -> Slot {
        (self.body, self.entry.fingerprint(Detail::Causes))
    }
}

/// For each summary, whether it depends on a function that has changed.
pub(crate) struct Stale(Vec<bool>);

impl Callees {
    pub(crate) fn rest_on(&self, stale: &Stale) -> bool {
        self.uses_instances || self.followed.iter().any(|call| stale.0[call.1.index()])
    }
}

impl Summary {
    /// What came of running a body in `frame`. `stack` is its caller's.
    pub(super) fn new(
        key: Key,
        frame: Frame,
        mut outcomes: Vec<State>,
        stack: &Stack,
        summaries: &Summaries,
    ) -> Summary {
        let Frame { mut faults, gaps, mut calls, is_pruned, steps, is_over_budget, mut consulted, .. } = frame;
        calls.followed.sort_by_key(|&(span, id)| (id, span.map(Span::offsets)));
        calls.followed.dedup();
        let mut cost = Cost { own: steps, with_callees: steps, height: 1 };
        let consults_opening =
            frame.consults_opening || calls.followed.iter().any(|call| summaries.get(call.1).consults_opening);
        let callees = calls.followed.chunk_by(|a, b| a.1 == b.1).map(|same| summaries.get(same[0].1));
        for callee in callees.filter(|callee| !callee.key.is_attempt) {
            consulted |= &callee.consulted;
            cost.with_callees = cost.with_callees.saturating_add(callee.cost.with_callees);
            cost.height = cost.height.max(callee.cost.height + 1);
        }
        outcomes.iter_mut().for_each(State::shrink_to_fit);
        faults.shrink_to_fit();
        Summary {
            key,
            recursion: stack.counts_of(&consulted),
            consulted,
            consults_opening,
            calls,
            outcomes,
            faults,
            gaps,
            is_pruned,
            is_over_budget,
            needs_whole_inputs: frame.needs_whole_inputs,
            cost,
        }
    }

    fn size(&self) -> usize {
        self.outcomes.iter().chain([&self.key.entry]).map(State::size).sum()
    }

    /// How far an attempt got depends on what was cached, so nothing of it is kept.
    pub(super) fn given_up(key: Key) -> Summary {
        let (consulted, recursion, calls, outcomes, faults, gaps, cost) = Default::default();
        Summary {
            key,
            consulted,
            recursion,
            consults_opening: true,
            calls,
            outcomes,
            faults,
            gaps,
            is_pruned: false,
            is_over_budget: true,
            needs_whole_inputs: false,
            cost,
        }
    }
}

impl Summaries {
    pub(super) fn get(&self, id: SummaryId) -> Rc<Summary> {
        self.all.borrow()[id].clone()
    }

    pub(super) fn find(&self, key: &Key, stack: &Stack) -> Option<SummaryId> {
        let all = self.all.borrow();
        let fits = |Summary { key: own, consulted, recursion, consults_opening, .. }: &Summary| {
            let opening = if *consults_opening { own.mode.opening } else { key.mode.opening };
            (Mode { opening, ..own.mode }, own.is_attempt) == (key.mode, key.is_attempt)
                && own.entry.is_same(&key.entry, Detail::Story)
                && *recursion == stack.counts_of(consulted)
        };
        self.current.borrow().get(&key.slot())?.iter().copied().find(|&id| fits(&all[id]))
    }

    pub(super) fn add(&self, summary: Summary) -> SummaryId {
        let slot = summary.key.slot();
        self.size.set(self.size.get() + summary.size());
        let id = self.all.borrow_mut().push(Rc::new(summary));
        self.current.borrow_mut().entry(slot).or_default().push(id);
        id
    }

    /// The size of all the states that are in memory.
    #[cfg(test)]
    pub(crate) fn held(&self) -> usize {
        self.all.borrow().iter().map(|(_, summary)| summary.size()).sum()
    }

    /// Frees the states if they have grown too large. Who called whom is kept, since verdicts refer to that.
    /// No query may be running.
    pub(crate) fn evict_above(&self, size: usize) {
        if self.size.get() <= size {
            return;
        }
        self.size.set(0);
        let mut all = self.all.borrow_mut();
        for id in self.current.take().into_values().flatten() {
            if let Some(summary) = Rc::get_mut(&mut all[id]) {
                (summary.key.entry, summary.outcomes, summary.faults) = Default::default();
                (summary.consulted, summary.recursion) = Default::default();
            }
        }
    }

    /// Forgets all that followed from the function's old body.
    pub(crate) fn forget(&self, bodies: &Lowered, function: FnId) -> Stale {
        let mut stale = Stale(Vec::new());
        // A summary is finished after those that it uses, so one pass is enough.
        for (_, summary) in self.all.borrow().iter() {
            let is_own = bodies.source(summary.key.body).function() == Some(function);
            // An attempt that was given up does not know all that it ran.
            stale.0.push(is_own || (summary.key.is_attempt && summary.is_over_budget) || summary.calls.rest_on(&stale));
        }
        self.current.borrow_mut().retain(|_, ids| {
            ids.retain(|id| !stale.0[id.index()]);
            !ids.is_empty()
        });
        self.free(&stale);
        stale
    }

    /// Whatever uses a stale summary is forgotten with it, so one empty summary can stand in for them all.
    fn free(&self, stale: &Stale) {
        let mut empty = None;
        for (summary, _) in self.all.borrow_mut().values_mut().zip(&stale.0).filter(|it| *it.1) {
            self.size.set(self.size.get().saturating_sub(summary.size()));
            let key = || Key { is_attempt: true, entry: State::default(), ..summary.key };
            *summary = empty.get_or_insert_with(|| Rc::new(Summary::given_up(key()))).clone();
        }
    }
}
