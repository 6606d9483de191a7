//! Records the states along a path, so that a fault can be drawn.

use std::rc::Rc;

use super::history::Point;
use super::object::Serial;
use super::state::State;
use crate::ir::{BodyId, Written};

/// A state just after an operation, and the snapshots before it on the same path.
pub(crate) struct Snapshot {
    pub(crate) body: Option<BodyId>,
    pub(crate) written: Written,
    /// How many calls deep the body is.
    pub(crate) depth: usize,
    /// It holds only what the body's arguments reach. Serial numbers tell its objects from others'.
    pub(crate) state: State,
}

/// The last snapshot of a path, if its states are being recorded.
#[derive(Clone, Default)]
pub(crate) struct Recording(Option<Rc<Snapshot>>);

impl Recording {
    pub(crate) fn last(&self) -> Option<&Snapshot> {
        self.0.as_deref()
    }

    /// The snapshots, first to last.
    pub(crate) fn snapshots(&self) -> Vec<&Snapshot> {
        let mut snapshots: Vec<_> =
            std::iter::successors(self.0.as_deref(), |snapshot| snapshot.state.0.recording.0.as_deref()).collect();
        snapshots.reverse();
        snapshots
    }
}

/// Each snapshot owns the one before it, so a derived drop would recurse as deep as the path is long.
impl Drop for Snapshot {
    fn drop(&mut self) {
        let mut earlier = self.state.0.recording.0.take();
        while let Some(mut snapshot) = earlier.and_then(Rc::into_inner) {
            earlier = snapshot.state.0.recording.0.take();
        }
    }
}

impl std::fmt::Debug for Recording {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Recording")
    }
}

impl State {
    pub(crate) fn recording(&self) -> &Recording {
        &self.0.recording
    }

    /// Adds the state as it is now to its own recording. `serial` is the last that was given out.
    pub(crate) fn record(&mut self, point: Point, depth: usize, serial: &mut Serial) {
        for object in self.0.heap.values_mut().filter(|object| object.serial == 0) {
            *serial += 1;
            object.make_mut().serial = *serial;
        }
        let snapshot = Snapshot { body: point.body, written: point.written, depth, state: self.clone() };
        self.0.recording = Recording(Some(Rc::new(snapshot)));
    }
}
