//! The thread that analyses. A session cannot leave the thread that made it, so they all live here.

use std::sync::mpsc::{self, Sender};
use std::thread;

use anyhow::Context;
use finalint_analyzer::{Cancellation, Cancelled, Fix};

use super::hover::{Call, Point};
use super::snapshot::{FindingId, Snapshot};
use super::workspace::Workspace;
use crate::discover::Overrides;
use crate::files::Overlay;
use crate::lint::{STACK_BYTES, catch_panic};

pub(super) struct Job {
    pub(super) task: Task,
    pub(super) cancellation: Cancellation,
}

pub(super) enum Task {
    /// Catch up with the disk, and with these open documents.
    Check(Overlay),
    /// Look for the fix of a finding of the last snapshot.
    Try(FindingId),
    /// Say what the last check went by for the C calls at this place.
    Describe(Point),
}

/// Each job has one.
pub(super) enum Outcome {
    Checked(Snapshot),
    /// The last snapshot still holds.
    Unchanged,
    Tried(FindingId, Option<Fix>),
    Described(Vec<Call>),
    Cancelled,
}

/// Does the jobs in turn, for as long as `deliver` takes their outcomes.
pub(super) fn spawn(
    overrides: Overrides,
    deliver: impl Fn(Outcome) -> bool + Send + 'static,
) -> anyhow::Result<Sender<Job>> {
    let (sender, jobs) = mpsc::channel::<Job>();
    let work = move || {
        let mut workspace = Workspace::default();
        jobs.into_iter().all(|job| deliver(job.run(&mut workspace, &overrides)))
    };
    thread::Builder::new().stack_size(STACK_BYTES).spawn(work).context("cannot start a thread")?;
    Ok(sender)
}

impl Job {
    pub(super) fn run(self, workspace: &mut Workspace, overrides: &Overrides) -> Outcome {
        let work = || match self.task {
            Task::Check(overlay) => {
                let snapshot = workspace.refresh(&overlay, overrides, &self.cancellation)?;
                Ok(snapshot.map_or(Outcome::Unchanged, Outcome::Checked))
            }
            Task::Try(finding) => Ok(Outcome::Tried(finding, workspace.fix(finding, &self.cancellation)?)),
            Task::Describe(point) => Ok(Outcome::Described(workspace.calls_at(&point))),
        };
        match catch_panic(work) {
            Ok(Ok(outcome)) => outcome,
            Ok(Err(Cancelled { .. })) => Outcome::Cancelled,
            Err(error) => {
                *workspace = Workspace::default();
                Outcome::Checked(Snapshot { notices: vec![error.to_string()], ..Snapshot::default() })
            }
        }
    }
}
