//! Lets `explain` see what the last check did, and run an entry point again.

use std::cell::RefCell;
use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::Text;
use super::entries::{Entry, Verdicts};
use super::instances::Instances;
use super::verdict::{Caller, Effort, PRECISE, TRIAGE};
use super::{starts, verdict};
use crate::flow::{Environment, LostValue, MadeCall, Notes, Opening, Record, Run, Strategy, run_entry};
use crate::index::{FnId, Gap};

pub(crate) struct Inspector<'a> {
    pub(crate) env: &'a Environment<'a>,
    pub(super) instances: &'a Instances,
    /// Those of the last check.
    pub(super) entries: &'a [Entry],
    pub(super) verdicts: &'a Verdicts,
    pub(crate) gaps: &'a [Gap],
    pub(super) c_texts: &'a RefCell<FxHashMap<PathBuf, Text>>,
}

impl Inspector<'_> {
    /// A run of an entry point, with every state on the way to each fault.
    pub(crate) fn record(&self, entry: Entry) -> Run {
        verdict::of(self.env, self.instances, entry, Record::EveryCall).run
    }

    /// The calls of C functions that the check made. An entry point whose caller was lost does not count, because
    /// safe code that is left out can make one, and so the answer would differ in an exhaustive check.
    pub(crate) fn c_calls(&self) -> FxHashSet<MadeCall> {
        let entries =
            self.entries.iter().filter(|entry| (entry.caller, entry.effort) == (Caller::Unseen, Effort::Rising));
        Notes::of(self.env, entries.map(|entry| &self.verdicts[entry].run.calls).collect()).calls()
    }

    /// Each entry point of the check, with the values that it lost.
    pub(crate) fn losses(&self) -> impl Iterator<Item = (FnId, Vec<LostValue>)> {
        let notes = Notes::of(self.env, self.entries.iter().map(|entry| &self.verdicts[entry].run.calls).collect());
        self.entries.iter().map(|entry| entry.function).zip(notes.losses())
    }

    /// Runs each definition of the function once, from any state. `env` may have another observer than the check's, so
    /// no constructor is run, and nothing is kept of the states of types.
    pub(crate) fn run_roughly(env: &Environment<'_>, function: FnId) -> Vec<Run> {
        let env = &Environment { instances: &Instances::default(), ..*env };
        let strategy = Strategy { opening: Opening::Rough { depth: 0 }, ..TRIAGE };
        let run = |twin| run_entry(env, twin, &starts::general(env, twin), strategy, Record::Nothing);
        env.program.twins(function).map(run).collect()
    }

    /// The C files that the check has looked at, in no order.
    pub(crate) fn c_files(&self) -> Vec<PathBuf> {
        self.c_texts.borrow().keys().cloned().collect()
    }

    pub(crate) fn is_entry(&self, function: FnId) -> bool {
        self.entries.iter().any(|entry| entry.function == function)
    }

    /// Runs the function as an entry point twice: as the triage does, and on separate paths with its own
    /// states recorded.
    pub(crate) fn watch(&self, function: FnId) -> (Run, Run) {
        let general = verdict::rough_starts(self.env, self.instances, function);
        let triage = run_entry(self.env, function, &general, TRIAGE, Record::Nothing);
        let starts = verdict::refined_starts(self.env, self.instances, function);
        (triage, run_entry(self.env, function, &starts, PRECISE, Record::EntryPoint))
    }
}
