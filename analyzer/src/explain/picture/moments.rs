//! Finds the snapshot that each step of a trace speaks of.
//!
//! A line may run many times on the way to a fault, so a step is looked for near the snapshot in which
//! the fault's value changes as the step says.

use super::timeline::Timeline;
use crate::check::{Plot, ending};
use crate::domain::Suspicion;
use crate::flow::Fault;
use crate::{Location, Step, StepKind};

/// A moment of the recording.
pub(super) struct Moment {
    pub(super) snapshot: usize,
    pub(super) code: Vec<Location>,
    pub(super) captions: Vec<String>,
    /// Frames deeper than this have returned.
    pub(super) depth: usize,
    /// Whether it is left out even if it shows something new. One that has a caption is drawn all the same.
    pub(super) is_hidden: bool,
    /// Whether an owner has just been made, and may not be in a variable yet.
    pub(super) makes_owner: bool,
}

impl Moment {
    pub(super) fn silent(timeline: &Timeline<'_>, snapshot: usize) -> Moment {
        let (depth, is_hidden) = (timeline.snapshots[snapshot].depth, timeline.is_entering(snapshot));
        Moment { snapshot, code: timeline.code(snapshot), captions: Vec::new(), depth, is_hidden, makes_owner: false }
    }
}

/// The moments in order. The last is the fault.
pub(super) struct Moments {
    pub(super) moments: Vec<Moment>,
}

/// A step of the trace and its innermost location. A step inside a C body, such as "`renew` does so here", is no
/// event of its own: it only gives the step before it a deeper location.
struct Told<'a> {
    step: &'a Step,
    place: &'a Location,
}

impl Moments {
    pub(super) fn new(timeline: &Timeline<'_>, fault: &Fault, trace: &[Step]) -> Option<Moments> {
        let mut events = events(trace);
        let last = events.pop()?;
        let value = fault.serial;
        let born = timeline.onset(value, |_| true).unwrap_or(0);
        let ended = timeline.onset(value, |object| object.ended().is_some());
        let suspected = timeline.onset(value, |object| object.suspicion().is_some());
        let used = timeline.onset(value, |object| object.suspicion() == Some(Suspicion::Used));
        let end_of_film = timeline.snapshots.len().checked_sub(1)?;

        let find_before =
            |limit: usize, place| (0..=limit).rev().find_map(|at| Some((at, timeline.level_at(at, place)?)));
        // The write or the first release: all that prepares the fault comes before it.
        let turning = events.iter().find(|event| !is_preparation(event.step.kind)).and_then(|event| {
            let onset = if event.step.kind == StepKind::Overwritten { suspected } else { ended.or(suspected) }?;
            let (snapshot, level) = find_before(onset, event.place).unwrap_or((onset, (0, 0)));
            let is_in_model = timeline.snapshots[snapshot].depth > level.0 && level.0 > 0;
            let finish = event.step.kind == StepKind::Overwritten && is_in_model;
            Some(if finish { timeline.end_of_line(snapshot, level) } else { snapshot })
        });
        let last_snapshot = match ending(fault).plot {
            Plot::Lost => turning,
            Plot::Returned => ended,
            Plot::Used => used,
            Plot::Released | Plot::Registered | Plot::Expired | Plot::Leaked | Plot::Outlived => None,
        };
        let limit = turning.or(last_snapshot).unwrap_or(end_of_film);

        let mut moments: Vec<Moment> = Vec::new();
        let mut next_owner = born;
        for Told { step, place } in events {
            let find_from = |from: usize| (from..=limit).find_map(|at| Some((at, timeline.level_at(at, place)?)));
            let found = match step.kind {
                StepKind::Made => find_from(born),
                StepKind::Finalised => find_from(next_owner).or_else(|| find_before(limit, place)),
                StepKind::Addressed => find_before(limit, place),
                _ => None,
            };
            let mut moment = match found {
                // By the end of its line a new value is in its variable, unless the line goes on to the fault.
                Some((snapshot, level)) => match timeline.end_of_line(snapshot, level) {
                    end if end < limit || step.kind == StepKind::Addressed => Moment::silent(timeline, end.min(limit)),
                    _ => Moment::silent(timeline, timeline.end_of_operation(snapshot, level).min(limit)),
                },
                // The value was there before the entry point was called.
                None if is_preparation(step.kind) => {
                    let snapshot = (born..limit).find(|&snapshot| timeline.ends_line(snapshot)).unwrap_or(limit);
                    let snapshot = if moments.is_empty() {
                        snapshot.min(limit.saturating_sub(1)).max(born.min(limit))
                    } else {
                        snapshot
                    };
                    Moment { code: vec![place.clone()], ..Moment::silent(timeline, snapshot) }
                }
                None => Moment::silent(timeline, limit),
            };
            // A second owner may be made by the same line, so the search goes on after the first.
            if step.kind == StepKind::Finalised && found.is_some() {
                (next_owner, moment.makes_owner) = (moment.snapshot + 1, true);
            }
            moment.captions.push(step.message.clone());
            match moments.iter_mut().find(|known| known.snapshot == moment.snapshot && known.code == moment.code) {
                Some(known) => {
                    known.captions.append(&mut moment.captions);
                    known.makes_owner |= moment.makes_owner;
                }
                None => moments.push(moment),
            }
        }
        moments.sort_by_key(|moment| moment.snapshot);

        let mut moment = match last_snapshot {
            Some(snapshot) => Moment::silent(timeline, snapshot),
            None => {
                let depth = if timeline.last_depth == 0 { usize::MAX } else { timeline.last_depth };
                Moment { code: timeline.last_code(), depth, ..Moment::silent(timeline, end_of_film) }
            }
        };
        if !moment.code.contains(&last.step.location) {
            moment.code = vec![last.step.location.clone()];
        }
        moment.captions.push(last.step.message.clone());
        moments.push(moment);
        Some(Moments { moments })
    }
}

fn is_preparation(kind: StepKind) -> bool {
    matches!(kind, StepKind::Made | StepKind::Finalised | StepKind::Addressed)
}

/// Calls are left out, since each scene shows the calls that are under way. So are steps that change nothing.
fn events(trace: &[Step]) -> Vec<Told<'_>> {
    let mut events: Vec<Told<'_>> = Vec::new();
    for step in trace.iter().filter(|step| {
        !matches!(step.kind, StepKind::Called | StepKind::Branched | StepKind::Returned | StepKind::Inferred)
    }) {
        let is_in_c = step.location.path.extension().is_some_and(|end| end == "c" || end == "h");
        match events.last_mut() {
            Some(call) if is_in_c && call.step.kind == step.kind => call.place = &step.location,
            _ => events.push(Told { step, place: &step.location }),
        }
    }
    events
}
