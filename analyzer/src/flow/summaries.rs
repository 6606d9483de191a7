//! What a body does to the part of the heap that its arguments reach, kept from one query to the next.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::event::Fault;
use super::graph::Callees;
use super::strategy::Mode;
use crate::base::files::Span;
use crate::base::id::{Id, Table, ids};
use crate::base::limits::Refusal;
use crate::domain::State;
use crate::index::FnId;
use crate::ir::{BodyId, Source};
use crate::lower::Lowered;

ids!(SummaryId);

pub(crate) struct Summary {
    pub(super) body: BodyId,
    pub(super) calls: Callees,
    /// Their first objects are the inputs, in their final condition.
    pub(super) outcomes: Vec<State>,
    pub(super) faults: Vec<Fault>,
    pub(super) gaps: Vec<(Span, Refusal)>,
    pub(super) is_pruned: bool,
}

#[derive(Default)]
pub(crate) struct Summaries {
    all: RefCell<Table<SummaryId, Rc<Summary>>>,
    /// Those that are up to date, by the fingerprint of the state that they start from.
    pub(super) known: RefCell<FxHashMap<(BodyId, Mode, u64), SummaryId>>,
}

/// For each summary, whether it depends on a function that has changed.
pub(crate) struct Stale(Vec<bool>);

impl Callees {
    pub(crate) fn rest_on(&self, stale: &Stale) -> bool {
        self.followed.iter().any(|call| stale.0[call.1.index()])
    }
}

impl Summaries {
    pub(super) fn get(&self, id: SummaryId) -> Rc<Summary> {
        self.all.borrow()[id].clone()
    }

    pub(super) fn push(&self, summary: Rc<Summary>) -> SummaryId {
        self.all.borrow_mut().push(summary)
    }

    /// Forgets all that followed from the function's old body.
    pub(crate) fn forget(&self, bodies: &Lowered, function: FnId) -> Stale {
        self.forget_if(|summary| {
            matches!(bodies.source(summary.body), Source::Function(id) | Source::Closure(id) if id == function)
                || summary.calls.passed_over.contains(&function)
        })
    }

    pub(crate) fn forget_passing_over(&self, functions: &FxHashSet<FnId>) -> Stale {
        self.forget_if(|summary| summary.calls.passed_over.iter().any(|id| functions.contains(id)))
    }

    fn forget_if(&self, is_changed: impl Fn(&Summary) -> bool) -> Stale {
        let mut stale = Stale(Vec::new());
        // A summary is finished after those that it uses, so one pass is enough.
        for (_, summary) in self.all.borrow().iter() {
            stale.0.push(is_changed(summary) || summary.calls.rest_on(&stale));
        }
        self.known.borrow_mut().retain(|_, id| !stale.0[id.index()]);
        stale
    }
}
