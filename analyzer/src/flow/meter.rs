//! Counts the work of a query as if no summary were cached, so that whether it meets its limit does not
//! depend on what ran before it.

use rustc_hash::FxHashSet;

use super::summaries::{Summaries, SummaryId};
use super::summary::Cost;

pub(crate) struct Meter {
    limit: u64,
    /// The query's own steps, and those of the summaries in `counted`.
    exact: u64,
    counted: FxHashSet<SummaryId>,
    /// The cached summaries that have been used and are not counted yet, with a bound on their cost.
    /// Counting walks all that they rest on, so it waits until the bound could matter.
    pending: Vec<SummaryId>,
    pending_bound: u64,
}

impl Meter {
    pub(crate) fn new(limit: u64) -> Meter {
        Meter { limit, exact: 0, counted: FxHashSet::default(), pending: Vec::new(), pending_bound: 0 }
    }

    pub(crate) fn add_steps(&mut self, steps: u64) {
        self.exact += steps;
    }

    /// The summary was computed in this query, step by step.
    pub(crate) fn add_computed(&mut self, id: SummaryId) {
        self.counted.insert(id);
    }

    pub(crate) fn add_cached(&mut self, id: SummaryId, cost: Cost) {
        if !self.counted.contains(&id) {
            self.pending.push(id);
            self.pending_bound = self.pending_bound.saturating_add(cost.with_callees);
        }
    }

    pub(crate) fn is_exhausted(&mut self, summaries: &Summaries) -> bool {
        self.exact.saturating_add(self.pending_bound) > self.limit && self.spent(summaries) > self.limit
    }

    pub(crate) fn spent(&mut self, summaries: &Summaries) -> u64 {
        self.pending_bound = 0;
        while let Some(id) = self.pending.pop() {
            let summary = summaries.get(id);
            if !summary.key.is_attempt && self.counted.insert(id) {
                self.exact += summary.cost.own;
                self.pending.extend(summary.calls.followed.iter().map(|call| call.1));
            }
        }
        self.exact
    }
}
