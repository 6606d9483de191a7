//! What a run understood, and what it gave up on. A note decides nothing: it is only ever shown to the user.

use std::collections::BTreeSet;

use roaring::RoaringBitmap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::environment::Environment;
use super::graph::Callees;
use super::summaries::SummaryId;
use crate::base::files::Span;
use crate::base::symbol::Sym;
use crate::domain::{Object, Origin, OwnerKind, Reason};
use crate::foreign::Provenance;
use crate::index::CrateRole;
use crate::ir::{BodyId, Written};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Note {
    /// A C function was called, by this evidence.
    Called(Sym, Basis),
    /// A value that something has to release stopped being tracked.
    Lost(Reason),
}

/// What one call of a C function went by. Two calls can differ, as when a body is too costly for one of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Basis {
    Contract(Provenance),
    Body,
    Guess,
}

impl Note {
    /// `None` if nobody would miss the value. Every unknown number is tracked in case it is a handle, and so is the
    /// block of every `String`, which safe code cannot mishandle.
    pub(super) fn of_loss(value: &Object, reason: Reason) -> Option<Note> {
        let is_at_c = matches!(reason, Reason::UnknownFunction | Reason::AmbiguousDestructor);
        let is_missed = match value.owner() {
            Some(owner) => owner.kind != OwnerKind::Std || is_at_c,
            None => value.origin() == Origin::Fresh || (value.origin() == Origin::Foreign && is_at_c),
        };
        (is_missed && value.is_live() && reason != Reason::AlreadyReported).then_some(Note::Lost(reason))
    }
}

/// A call of a C function that some run made.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct MadeCall {
    pub(crate) caller: BodyId,
    pub(crate) written: Written,
    pub(crate) symbol: Sym,
    pub(crate) basis: Basis,
}

/// Where some run lost a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct LostValue {
    /// The innermost operation in checked code. There is none if only the unseen caller's drops lead to the loss.
    pub(crate) at: Option<(BodyId, Span)>,
    pub(crate) reason: Reason,
    /// The C function whose call lost it.
    pub(crate) symbol: Option<Sym>,
}

/// The notes of some runs, and of all that they called.
pub(crate) struct Notes<'a> {
    env: &'a Environment<'a>,
    runs: Vec<&'a Callees>,
    /// Each comes after those that it uses.
    summaries: BTreeSet<SummaryId>,
}

impl<'a> Notes<'a> {
    pub(crate) fn of(env: &'a Environment<'a>, runs: Vec<&'a Callees>) -> Notes<'a> {
        let mut pending: Vec<_> = runs.iter().flat_map(|calls| calls.made()).map(|call| call.1).collect();
        let mut summaries = BTreeSet::new();
        while let Some(id) = pending.pop() {
            if summaries.insert(id) {
                pending.extend(env.summaries.get(id).calls.made().map(|call| call.1));
            }
        }
        Notes { env, runs, summaries }
    }

    pub(crate) fn calls(&self) -> FxHashSet<MadeCall> {
        let mut calls = FxHashSet::default();
        for summary in self.summaries.iter().map(|&id| self.env.summaries.get(id)) {
            for &(written, note) in &summary.calls.notes {
                if let Note::Called(symbol, basis) = note {
                    calls.insert(MadeCall { caller: summary.key.body, written, symbol, basis });
                }
            }
        }
        calls
    }

    /// What each run lost, in the order of the runs.
    pub(crate) fn losses(&self) -> Vec<Vec<LostValue>> {
        let mut ledger = Ledger::default();
        for &id in &self.summaries {
            let summary = self.env.summaries.get(id);
            let function = self.env.bodies.source(summary.key.body).function();
            let is_checked = function.is_some_and(|id| self.env.program.functions[id].role == CrateRole::Checked);
            let lost = ledger.gather(&summary.calls, is_checked.then_some(summary.key.body));
            ledger.by_summary.insert(id, lost);
        }
        let of_run = |calls: &&Callees| ledger.gather(calls, None).iter().map(|id| ledger.all[id as usize]).collect();
        self.runs.iter().map(of_run).collect()
    }
}

/// Numbers the losses, so that those of a summary and all its callees are a small set.
#[derive(Default)]
struct Ledger {
    all: Vec<LostValue>,
    numbers: FxHashMap<LostValue, u32>,
    /// Those that have no place yet.
    unplaced: RoaringBitmap,
    by_summary: FxHashMap<SummaryId, RoaringBitmap>,
}

impl Ledger {
    fn number(&mut self, loss: LostValue) -> u32 {
        *self.numbers.entry(loss).or_insert_with(|| {
            let number = self.all.len() as u32;
            self.all.push(loss);
            if loss.at.is_none() {
                self.unplaced.insert(number);
            }
            number
        })
    }

    /// What is lost inside `Vec::push` or in a dependency is placed at the call, if that is in a `checked` body.
    fn gather(&mut self, calls: &Callees, checked: Option<BodyId>) -> RoaringBitmap {
        let mut lost = RoaringBitmap::new();
        for &(written, note) in &calls.notes {
            let Note::Lost(reason) = note else { continue };
            let at = checked.map(|body| (body, written.span));
            for symbol in suspects(calls, written) {
                lost.insert(self.number(LostValue { at, reason, symbol }));
            }
        }
        for (span, callee) in calls.made() {
            let mut inner = self.by_summary.get(&callee).cloned().unwrap_or_default();
            if let Some(body) = checked {
                let unplaced = &inner & &self.unplaced;
                inner -= &unplaced;
                for number in unplaced {
                    inner.insert(self.number(LostValue { at: Some((body, span)), ..self.all[number as usize] }));
                }
            }
            lost |= inner;
        }
        lost
    }
}

/// The C functions that may have lost a value at the place, or else one `None`. A call can be of another function in
/// each configuration, and then a guessed one is the likelier.
fn suspects(calls: &Callees, at: Written) -> Vec<Option<Sym>> {
    let called = |wanted: fn(Basis) -> bool| {
        let symbols = calls.notes.iter().filter_map(|&(written, note)| match note {
            Note::Called(symbol, basis) if written == at && wanted(basis) => Some(Some(symbol)),
            _ => None,
        });
        Some(symbols.collect::<Vec<_>>()).filter(|symbols| !symbols.is_empty())
    };
    called(|basis| basis == Basis::Guess).or_else(|| called(|_| true)).unwrap_or_else(|| vec![None])
}
