//! Keeps the states of a run, for a picture or a dump.

use crate::domain::{Point, Recording, Serial, State};

/// Which states are kept. A call whose states are kept is run anew, and not answered from a summary.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Record {
    #[default]
    Nothing,
    /// No state, but which operations some path gets to.
    Reached,
    /// Those of the entry point, and of the `Drop`s that its caller runs.
    EntryPoint,
    EveryCall,
}

#[derive(Default)]
pub(crate) struct Recorder {
    pub(super) record: Record,
    serial: Serial,
    /// Those of the entry point. Each has the path that leads to it.
    pub(super) snapshots: Vec<Recording>,
}

impl Recorder {
    /// Whether a body is recorded that runs so many calls deep.
    pub(super) fn reaches(&self, depth: usize) -> bool {
        match self.record {
            Record::Nothing | Record::Reached => false,
            Record::EntryPoint => depth == 1,
            Record::EveryCall => true,
        }
    }

    pub(super) fn see(&mut self, state: &mut State, point: Point, depth: usize) {
        state.record(point, depth, &mut self.serial);
        if depth == 1 {
            self.snapshots.push(state.recording().clone());
        }
    }
}
