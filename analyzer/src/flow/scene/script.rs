//! Finds the shot that each step of a trace speaks of.
//!
//! A line may run many times on the way to a fault, so a step is looked for near the shot in which
//! the fault's value changes as the step says.

use super::reel::Reel;
use crate::domain::Suspicion;
use crate::flow::fault::{Fault, FaultKind};
use crate::{Location, Step, StepKind};

/// A moment of the film.
pub(super) struct Cue {
    pub(super) shot: usize,
    pub(super) code: Vec<Location>,
    pub(super) captions: Vec<String>,
    /// Frames deeper than this have returned.
    pub(super) depth: usize,
    /// Whether it is no scene, whatever it shows.
    pub(super) is_hidden: bool,
    /// Whether an owner has just been made, and may not be in a variable yet.
    pub(super) makes_owner: bool,
}

impl Cue {
    pub(super) fn silent(reel: &Reel<'_>, shot: usize) -> Cue {
        let (depth, is_hidden) = (reel.shots[shot].depth, reel.is_entering(shot));
        Cue { shot, code: reel.code(shot), captions: Vec::new(), depth, is_hidden, makes_owner: false }
    }
}

/// The cues in order. The last is the fault.
pub(super) struct Script {
    pub(super) cues: Vec<Cue>,
}

/// A step, and where it happens at the deepest: a step in a C body only adds a place to the one before.
struct Event<'a> {
    step: &'a Step,
    place: &'a Location,
}

impl Script {
    pub(super) fn new(reel: &Reel<'_>, fault: &Fault, trace: &[Step]) -> Option<Script> {
        let mut events = events(trace);
        let last = events.pop()?;
        let value = fault.film.1;
        let born = reel.onset(value, |_| true).unwrap_or(0);
        let ended = reel.onset(value, |object| object.ended().is_some());
        let suspected = reel.onset(value, |object| object.suspicion().is_some());
        let used = reel.onset(value, |object| object.suspicion() == Some(Suspicion::Used));
        let end_of_film = reel.shots.len().checked_sub(1)?;

        let find_before = |limit: usize, place| (0..=limit).rev().find_map(|at| Some((at, reel.level_at(at, place)?)));
        // The write or the first release: all that prepares the fault comes before it.
        let turning = events.iter().find(|event| !is_preparation(event.step.kind)).and_then(|event| {
            let onset = if event.step.kind == StepKind::Overwritten { suspected } else { ended.or(suspected) }?;
            let (shot, level) = find_before(onset, event.place).unwrap_or((onset, (0, 0)));
            let is_in_model = reel.shots[shot].depth > level.0 && level.0 > 0;
            let finish = event.step.kind == StepKind::Overwritten && is_in_model;
            Some(if finish { reel.end_of_line(shot, level) } else { shot })
        });
        let ending = match fault.kind {
            kind if kind.is_leak() => turning,
            FaultKind::ReturnedAfterEnd => ended,
            FaultKind::UsedAfterEnd => used,
            _ => None,
        };
        let limit = turning.or(ending).unwrap_or(end_of_film);

        let mut cues: Vec<Cue> = Vec::new();
        let mut next_owner = born;
        for Event { step, place } in events {
            let find_from = |from: usize| (from..=limit).find_map(|at| Some((at, reel.level_at(at, place)?)));
            let found = match step.kind {
                StepKind::Made => find_from(born),
                StepKind::Finalised => find_from(next_owner).or_else(|| find_before(limit, place)),
                StepKind::Addressed => find_before(limit, place),
                _ => None,
            };
            let mut cue = match found {
                // By the end of its line a new value is in its variable, unless the line goes on to the fault.
                Some((shot, level)) => match reel.end_of_line(shot, level) {
                    end if end < limit || step.kind == StepKind::Addressed => Cue::silent(reel, end.min(limit)),
                    _ => Cue::silent(reel, reel.end_of_operation(shot, level).min(limit)),
                },
                // The value was there before the entry point was called.
                None if is_preparation(step.kind) => {
                    let shot = (born..limit).find(|&shot| reel.ends_line(shot)).unwrap_or(limit);
                    let shot =
                        if cues.is_empty() { shot.min(limit.saturating_sub(1)).max(born.min(limit)) } else { shot };
                    Cue { code: vec![place.clone()], ..Cue::silent(reel, shot) }
                }
                None => Cue::silent(reel, limit),
            };
            // A second owner may be made by the same line, so the search goes on after the first.
            if step.kind == StepKind::Finalised && found.is_some() {
                (next_owner, cue.makes_owner) = (cue.shot + 1, true);
            }
            cue.captions.push(step.message.clone());
            match cues.iter_mut().find(|known| known.shot == cue.shot && known.code == cue.code) {
                Some(known) => {
                    known.captions.append(&mut cue.captions);
                    known.makes_owner |= cue.makes_owner;
                }
                None => cues.push(cue),
            }
        }
        cues.sort_by_key(|cue| cue.shot);

        let mut cue = match ending {
            Some(shot) => Cue::silent(reel, shot),
            None => {
                let depth = if reel.last_depth == 0 { usize::MAX } else { reel.last_depth };
                Cue { code: reel.last_code(), depth, ..Cue::silent(reel, end_of_film) }
            }
        };
        if !cue.code.contains(&last.step.location) {
            cue.code = vec![last.step.location.clone()];
        }
        cue.captions.push(last.step.message.clone());
        cues.push(cue);
        Some(Script { cues })
    }
}

fn is_preparation(kind: StepKind) -> bool {
    matches!(kind, StepKind::Made | StepKind::Finalised | StepKind::Addressed)
}

/// Calls are left out, since each scene shows the calls that are under way.
fn events(trace: &[Step]) -> Vec<Event<'_>> {
    let mut events: Vec<Event<'_>> = Vec::new();
    for step in trace.iter().filter(|step| step.kind != StepKind::Called) {
        let is_in_c = step.location.path.extension().is_some_and(|end| end == "c" || end == "h");
        match events.last_mut() {
            Some(call) if is_in_c && call.step.kind == step.kind => call.place = &step.location,
            _ => events.push(Event { step, place: &step.location }),
        }
    }
    events
}
