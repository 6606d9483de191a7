//! What a body does to the part of the heap that its arguments reach.
//!
//! A summary is a function of its [`Key`] and of `recursion`. Both are compared in full, so using a
//! cached one is the same as computing it again.

use roaring::RoaringBitmap;

use super::context::Frame;
use super::event::Fault;
use super::graph::Callees;
use super::reads::ReadsId;
use super::stack::Stack;
use super::strategy::Mode;
use super::summaries::Summaries;
use crate::base::bounds;
use crate::base::files::Span;
use crate::base::limits::Refusal;
use crate::domain::{Detail, State};
use crate::ir::BodyId;

/// What a summary or a state takes up by itself, in objects. No result depends on it.
const OVERHEAD: usize = 3;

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
    consulted: RoaringBitmap,
    recursion: Vec<(BodyId, u32)>,
    /// Whether it or its callees asked for the mode's `opening`. If not, it holds for any.
    consults_opening: bool,
    pub(crate) calls: Callees,
    pub(super) reads: ReadsId,
    /// Their first objects are the inputs, in their final condition.
    pub(crate) outcomes: Vec<State>,
    pub(crate) faults: Vec<Fault>,
    pub(crate) gaps: Vec<(Span, Refusal)>,
    pub(crate) is_pruned: bool,
    pub(crate) keeps_copies_apart: bool,
    /// It ran out of steps. It then has no outcomes, and the faults that it had met by then.
    pub(crate) is_over_budget: bool,
    /// It met an owner of which it has only a slice, and stopped. Nothing that it found counts.
    pub(crate) needs_whole_inputs: bool,
    pub(crate) cost: Cost,
}

impl Summary {
    /// What came of running a body in `frame`. `stack` is its caller's.
    pub(super) fn new(
        key: Key,
        frame: Frame,
        (mut outcomes, reads): (Vec<State>, ReadsId),
        stack: &Stack,
        summaries: &Summaries,
    ) -> Summary {
        let Frame { mut faults, mut calls, mut consulted, mut consults_opening, mut met_running, steps, .. } = frame;
        calls.tidy();
        let mut cost = Cost { own: steps, with_callees: steps, height: 1 };
        for callee in calls.followed.chunk_by(|a, b| a.1 == b.1).map(|same| summaries.get(same[0].1)) {
            consults_opening |= callee.consults_opening;
            if !callee.key.is_attempt {
                consulted |= &callee.consulted;
                met_running.extend(callee.recursion.iter().map(|running| running.0));
                cost.with_callees = cost.with_callees.saturating_add(callee.cost.with_callees);
                cost.height = cost.height.max(callee.cost.height + 1);
            }
        }
        // Bodies are numbered as they are met, so a long chain of calls is one run of numbers.
        consulted.optimize();
        met_running.sort_unstable();
        met_running.dedup();
        outcomes.iter_mut().for_each(State::shrink_to_fit);
        outcomes.shrink_to_fit();
        faults.shrink_to_fit();
        Summary {
            key,
            recursion: met_running.into_iter().map(|body| (body, stack.count(body))).filter(|it| it.1 > 0).collect(),
            consulted,
            consults_opening,
            calls,
            reads,
            outcomes,
            faults,
            gaps: frame.gaps,
            is_pruned: frame.is_pruned,
            keeps_copies_apart: frame.keeps_copies_apart,
            is_over_budget: frame.is_over_budget,
            needs_whole_inputs: frame.needs_whole_inputs,
            cost,
        }
    }

    /// How far an attempt got depends on what was cached, so nothing of it is kept.
    pub(super) fn given_up(key: Key, reads: ReadsId) -> Summary {
        let (consulted, recursion, calls, outcomes, faults, gaps, cost) = Default::default();
        Summary {
            key,
            consulted,
            recursion,
            consults_opening: true,
            calls,
            reads,
            outcomes,
            faults,
            gaps,
            is_pruned: false,
            keeps_copies_apart: false,
            is_over_budget: true,
            needs_whole_inputs: false,
            cost,
        }
    }

    /// Only who it is, with these calls. It answers no call.
    pub(super) fn husk(&self, calls: Callees) -> Summary {
        Summary { calls, ..Summary::given_up(Key { entry: State::default(), ..self.key }, self.reads) }
    }

    /// Whether it is what the call would give on this stack.
    pub(super) fn answers(&self, key: &Key, stack: &Stack) -> bool {
        let own = &self.key;
        let opening = if self.consults_opening { own.mode.opening } else { key.mode.opening };
        (Mode { opening, ..own.mode }, own.is_attempt) == (key.mode, key.is_attempt)
            && own.entry.is_same(&key.entry, Detail::Story)
            && self.recursion == stack.counts_of(&self.consulted)
    }

    /// The steps that using it saves, at most. It is not known for an attempt that was given up.
    pub(super) fn worth(&self) -> u64 {
        if self.is_over_budget { self.cost.with_callees.max(bounds::UNCONCERNED_STEPS) } else { self.cost.with_callees }
    }

    /// The memory that it takes, in objects.
    pub(super) fn size(&self) -> usize {
        let states = self.outcomes.iter().chain([&self.key.entry]);
        OVERHEAD + self.faults.len() + states.map(|state| OVERHEAD + state.size()).sum::<usize>()
    }
}
