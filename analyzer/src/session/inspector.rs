//! Lets `explain` run an entry point again, and watch.

use super::entries::Entry;
use super::instances::Instances;
use super::verdict;
use super::verdict::{PRECISE, TRIAGE};
use crate::flow::{Environment, Fault, Record, Run, run_entry};
use crate::index::FnId;

pub(crate) struct Inspector<'a> {
    pub(crate) env: &'a Environment<'a>,
    pub(super) instances: &'a Instances,
    /// Those of the last check.
    pub(super) entries: &'a [Entry],
}

impl Inspector<'_> {
    /// The faults of an entry point, with every state on the way to each.
    pub(crate) fn record(&self, entry: Entry) -> Vec<Fault> {
        verdict::of(self.env, self.instances, entry, Record::EveryCall).run.faults
    }

    pub(crate) fn is_entry(&self, function: FnId) -> bool {
        self.entries.iter().any(|entry| entry.function == function)
    }

    /// Runs the function as an entry point twice: as the triage does, and on separate paths with its own
    /// states recorded.
    pub(crate) fn watch(&self, function: FnId) -> (Run, Run) {
        let (general, _) = verdict::rough_starts(self.env, self.instances, function);
        let triage = run_entry(self.env, function, &general, TRIAGE, Record::Nothing);
        let starts = verdict::refined_starts(self.env, self.instances, function);
        (triage, run_entry(self.env, function, &starts, PRECISE, Record::EntryPoint))
    }
}
